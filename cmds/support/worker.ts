// A worker thread of gcn-llc. It runs the command's own bundle, and so shares its code cache.
import { compileShare, type ModuleJob } from '../../pipelines/parallel.ts';
import { type BatchJob, compileFiles } from './batch.ts';

export async function work(): Promise<void> {
  const { parentPort, workerData } = await import('node:worker_threads');
  const send = (message: unknown): void => parentPort?.postMessage(message);
  const job: ModuleJob | BatchJob = workerData;
  if (job.kind === 'batch') for await (const result of compileFiles(job)) send(result);
  else
    compileShare(job, false).subscribe({ next: (item) => 'record' in item || send(item), error: () => send('failed') });
}
