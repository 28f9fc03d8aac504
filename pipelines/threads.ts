// Work shared among threads. Each thread, the main one too, takes the next item that no other has taken, so a worker
// that starts late costs nothing but its start.
import type { Worker } from 'node:worker_threads';

/** Tells a script that it runs as a worker, without loading Node's threads. No command line can hold it. */
export const WORKER_ARGUMENT = '\0worker';

/** Which items are taken. Its `buffer` can be sent to a worker. */
export class Claims {
  private readonly taken: Uint8Array;

  constructor(readonly buffer: SharedArrayBuffer) {
    this.taken = new Uint8Array(buffer);
  }

  /** True for exactly one caller. */
  take(index: number): boolean {
    return Atomics.exchange(this.taken, index, 1) === 0;
  }
}

/** The workers that a job may use. */
export interface Threads {
  readonly workers: number;
  /** What each runs. It gets the job as its first message. */
  readonly script: URL;
  /** One of them, if it has already been started. */
  readonly early?: Worker;
}

/** Workers that all do the same job, and the messages that they send. */
export class Crew<Message> {
  private readonly workers: Worker[] = [];
  private readonly inbox: Message[] = [];
  private running = 0;
  private failure: unknown;
  private wake = (): void => {};

  async start({ workers, script, early }: Threads, job: unknown): Promise<void> {
    if (workers < 1) return;
    const { Worker } = await import('node:worker_threads');
    for (; this.running < workers; this.running++) {
      const worker =
        (this.running === 0 && early) || new Worker(script, { argv: [WORKER_ARGUMENT], stdout: true, stderr: true });
      worker.on('message', (message: Message) => (this.inbox.push(message), this.wake()));
      worker.on('error', (error) => (this.failure ??= error));
      worker.on('exit', () => (this.running--, this.wake()));
      worker.postMessage(job);
      this.workers.push(worker);
    }
  }

  /** The messages that have come so far. */
  drain(): Message[] {
    return this.inbox.splice(0);
  }

  /** At least one message. It fails if every worker has ended without sending another. */
  async receive(): Promise<Message[]> {
    while (this.inbox.length === 0) {
      if (this.running === 0) throw this.failure ?? new Error('a worker thread ended before its work was done');
      await new Promise<void>((resolve) => (this.wake = resolve));
    }
    return this.drain();
  }

  stop(): void {
    for (const worker of this.workers) void worker.terminate();
  }
}
