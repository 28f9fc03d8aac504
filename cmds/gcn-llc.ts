import { isMainThread } from 'node:worker_threads';
import { main } from './support/command.ts';
import { gcnLlc } from './support/llc.ts';
import { work } from './support/worker.ts';

if (isMainThread) main(gcnLlc);
else void work();
