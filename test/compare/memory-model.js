// Compares our waits, cache bits and invalidations with llc-22's, for every kind of access in every address space,
// ordering and scope. Running code would not show a missing one.
// Usage: node test/support/bundled.js test/compare/memory-model.js [--every N] [PROCESSOR[:FEATURE]...]
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { compile } from '../../pipelines/compile.ts';
import { accessesIn, guaranteesOf, moduleOf } from '../support/memory-model.js';

const TARGETS = ['tahiti', 'hawaii', 'tonga', 'gfx900', 'gfx1010', 'gfx1030:+cumode', 'gfx1100', 'gfx1100:+cumode'];
const { values, positionals } = parseArgs({
  options: { every: { type: 'string', default: '1' } },
  allowPositionals: true,
});

/** Ours may be stronger only here: `!mmra` lets a fence leave an address space unordered, and we order all. */
const mayBeStronger = (access) => access.includes('!mmra');

let faults = 0;
for (const target of positionals.length ? positionals : TARGETS) {
  const [mcpu, mattr = ''] = target.split(':');
  const spaces = mcpu === 'tahiti' ? [1, 3] : [0, 1, 3, 5];
  const accesses = accessesIn(spaces).filter((_, i) => i % Number(values.every) === 0);
  const input = moduleOf(accesses);
  const flags = [`-mcpu=${mcpu}`, `-mattr=${mattr}`, '-amdgpu-atomic-optimizer-strategy=None'];
  const [llc, { output }] = await Promise.all([execa('llc-22', flags, { input }), compile(input, { mcpu, mattr })]);
  const [theirs, ours] = [llc.stdout, output].map((assembly) => guaranteesOf(assembly, mcpu));
  let [same, excused] = [0, 0];
  accesses.forEach((access, i) => {
    const missing = theirs[i].filter((guarantee) => !ours[i].includes(guarantee));
    const extra = ours[i].filter((guarantee) => !theirs[i].includes(guarantee));
    const unexplained = mayBeStronger(access) ? [] : extra;
    if (missing.length + unexplained.length > 0) {
      faults++;
      console.log(`${target}: ${access}: lacks [${missing.join(', ')}], adds [${unexplained.join(', ')}]`);
    } else if (extra.length) excused++;
    else same++;
  });
  console.log(`${target}: of ${accesses.length} accesses, ${same} as llc's and ${excused} stronger for a reason`);
}
process.exitCode = Number(faults > 0);
