// A worker thread of gcn-llc.
import { parentPort, workerData } from 'node:worker_threads';
import { compileShare, type ModuleJob } from '../../pipelines/parallel.ts';
import { type BatchJob, compileFiles } from '../support/batch.ts';

const job: ModuleJob | BatchJob = workerData;
const send = (message: unknown): void => parentPort?.postMessage(message);

async function work(): Promise<void> {
  if (job.kind === 'batch') for await (const result of compileFiles(job)) send(result);
  else compileShare(job, false).subscribe({ next: (item) => 'record' in item || send(item), error: () => send('failed') });
}

void work();
