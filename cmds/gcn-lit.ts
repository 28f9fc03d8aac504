import { WORKER_ARGUMENT } from '../pipelines/threads.ts';
import { main } from './support/command.ts';
import { gcnLit } from './support/lit/command.ts';
import { servePipes } from './support/lit/pipe.ts';

if (process.argv[2] === WORKER_ARGUMENT) void servePipes();
else main(gcnLit);
