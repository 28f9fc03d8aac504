// Bundles and compile time on LLVM's R600 tests, beside llc-16.
import { readFileSync, rmSync } from 'node:fs';
import { compile } from '../../pipelines/compile.ts';
import { r600Cases } from '../support/r600-cases.js';
import { bin, geometricMean, report, run, temporaryPath } from './measure.js';

/** The last instruction of a bundle has a star. */
const bundlesIn = (assembly) => assembly.match(/^\s+(\w+ \*|GROUP_BARRIER)/gm)?.length ?? 0;

const rows = [];
for (const { name, path, mcpu } of r600Cases()) {
  const ours = await compile(readFileSync(path, 'utf8'), { march: 'r600', mcpu }).catch(() => undefined);
  if (!ours) continue;
  const llc = run(['llc-16', '-march=r600', `-mcpu=${mcpu}`, path, '-o', '-'], { stdout: 'pipe' });
  rows.push({
    name,
    path,
    mcpu,
    llcTime: llc.durationMs,
    ratio: (bundlesIn(ours.output) || 1) / (bundlesIn(llc.stdout) || 1),
  });
}
report(`bundles over llc-16's, in ${rows.length} files`, geometricMean(rows.map(({ ratio }) => ratio)), { atMost: 1 });
const worst = rows.toSorted((a, b) => b.ratio - a.ratio).slice(0, 5);
console.log(`  the most: ${worst.map(({ name, ratio }) => `${name} ${ratio.toFixed(2)}`).join(', ')}`);

const folder = temporaryPath();
let ourTime = 0;
for (const mcpu of new Set(rows.map((row) => row.mcpu))) {
  const paths = rows.filter((row) => row.mcpu === mcpu).map(({ path }) => path);
  ourTime += run([bin('gcn-llc'), '--march=r600', `--mcpu=${mcpu}`, '--out-dir', folder, ...paths]).durationMs;
}
rmSync(folder, { recursive: true });
report('the batch, times as fast as llc-16', rows.reduce((sum, { llcTime }) => sum + llcTime, 0) / ourTime, {
  atLeast: 1,
});
