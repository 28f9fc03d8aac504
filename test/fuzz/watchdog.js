import { Worker } from 'node:worker_threads';

/** Runs on its own thread, so it may use nothing from outside itself. */
function watch(current, seconds, { writeSync }) {
  for (;;) {
    const number = Atomics.load(current, 0);
    if (Atomics.wait(current, 0, number, seconds * 1000) !== 'timed-out' || Atomics.load(current, 0) !== number)
      continue;
    writeSync(2, `input ${number} has taken more than ${seconds} s\n`);
    process.kill(process.pid);
  }
}

/** Gives a function to call with each input's number. If one input takes too long, it is named and this process ends. */
export function startWatchdog(seconds) {
  const current = new Int32Array(new SharedArrayBuffer(4));
  const script = `(${watch})(require('node:worker_threads').workerData, ${seconds}, require('node:fs'))`;
  new Worker(script, { eval: true, workerData: current }).unref();
  return (number) => Atomics.store(current, 0, number);
}
