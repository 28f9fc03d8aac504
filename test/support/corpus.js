// What the comparisons that read the corpora beside the project have in common.
import { parseArgs } from 'node:util';

export const SHARED = process.env.LLGCN_CORPORA ?? '../shared';

/** String flags with their `defaults`, and `sample`, which applies `--only TEXT`, `--every N` and `--from N` to names. */
export function corpusFlags(defaults) {
  const all = Object.entries({ only: '', every: '1', from: '0', ...defaults });
  const options = Object.fromEntries(all.map(([name, value]) => [name, { type: 'string', default: value }]));
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const sample = (names) =>
    names.filter((name) => name.includes(values.only)).filter((_, i) => i % values.every === Number(values.from));
  return { ...values, positionals, sample };
}
