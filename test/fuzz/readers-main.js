import { fuzzReaders } from './readers.js';

const [count = 100_000, seed = 1] = process.argv.slice(2).map(Number);
const failures = await fuzzReaders(count, seed);
for (const { error } of failures.slice(0, 10)) console.log(error.stack);
console.log(`${failures.length} of ${count} texts and ${count} streams were mishandled`);
process.exitCode = failures.length > 0 ? 1 : 0;
