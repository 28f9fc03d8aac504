import { WORKER_ARGUMENT } from '../pipelines/threads.ts';
import { main } from './support/command.ts';
import { gcnLlc } from './support/llc.ts';
import { work } from './support/worker.ts';

if (process.argv[2] === WORKER_ARGUMENT) void work();
else main(gcnLlc);
