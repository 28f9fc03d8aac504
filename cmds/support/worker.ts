// A worker thread of gcn-llc. It runs the command's own bundle, and so shares its code cache.
import { compileShare, type ModuleJob } from '../../pipelines/parallel.ts';
import { type BatchJob, compileFiles } from './batch.ts';

async function perform(job: ModuleJob | BatchJob, send: (message: unknown) => void): Promise<void> {
  if (job.kind === 'batch') for await (const result of compileFiles(job)) send(result);
  else
    compileShare(job, false).subscribe({ next: (item) => 'record' in item || send(item), error: () => send('failed') });
}

export async function work(): Promise<void> {
  const { parentPort } = await import('node:worker_threads');
  parentPort?.once('message', (job) => job && perform(job, (message) => parentPort.postMessage(message)));
}
