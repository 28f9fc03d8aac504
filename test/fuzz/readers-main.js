// Usage: npm run fuzz:readers -- [--count N] [--seed N] [--out FOLDER] [READER...]
// It shows one failure of each kind, and writes those inputs into the folder.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import meow from 'meow';
import { fuzzReader, READERS } from './readers.js';
import { startWatchdog } from './watchdog.js';

const { input: named, flags } = meow({
  importMeta: import.meta,
  pkg: { name: 'fuzz', version: '0.0.0' },
  flags: { count: { type: 'number', default: 100_000 }, seed: { type: 'number', default: 1 }, out: { type: 'string' } },
});

const onInput = startWatchdog(20);
for (const name of named.length > 0 ? named : Object.keys(READERS)) {
  const { accepted, failures } = await fuzzReader(name, flags.count, flags.seed, onInput);
  const kinds = new Map();
  for (const failure of failures) {
    const { stack } = failure.error.cause ?? failure.error;
    const frames = stack.split('\n').filter((line) => line.startsWith('    at '));
    const kind = frames.slice(0, 2).join('\n');
    if (!kinds.has(kind)) kinds.set(kind, { ...failure, times: 0 });
    kinds.get(kind).times++;
  }
  for (const [frames, { number, input, error, times }] of kinds) {
    console.log(`${name} ${number} (${times} like it): ${error.name}: ${error.message.slice(0, 200)}\n${frames}`);
    if (!flags.out) continue;
    mkdirSync(flags.out, { recursive: true });
    writeFileSync(join(flags.out, `${name}-${number}`), input);
  }
  console.log(`${name}: of ${flags.count} inputs, ${accepted} were accepted and ${failures.length} mishandled`);
  if (failures.length > 0) process.exitCode = 1;
}
