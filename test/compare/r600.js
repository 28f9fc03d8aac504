// Runs the kernels of LLVM's R600 tests from their IR, from our code and from llc-16's, and counts what could not run.
// Usage: node test/support/bundled.js test/compare/r600.js [--only FILE] [--every N] [--mcpu CPU]
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { isKernel } from '../../lib/ir/module.ts';
import { readElf } from '../../lib/object/elf-reader.ts';
import { simulatorFor } from '../../lib/run/simulators.ts';
import { declarationsOf, referenceOf, sourceOf } from '../../pipelines/run-ir.ts';
import { corpusFlags } from '../support/corpus.js';
import { findLaunches } from '../support/made-launch.js';
import { r600Cases } from '../support/r600-cases.js';
import { engineAt, verdictOf } from '../support/run.js';

const LEAST_SHARE_RUN = 0.8;
const RECIPES = ['edges', 'plain', 'small', 'zeros'].map((fill) => ({
  values: fill,
  data: fill,
  workgroup: [1],
  bytes: 4096,
}));
RECIPES.splice(1, 0, { values: 'plain', data: 'edges', workgroup: [4], groups: 2, bytes: 4096 });

const flags = corpusFlags({ mcpu: '' });
const totals = { kernels: 0, run: 0, wrong: 0, llcAgrees: 0 };
const reasons = new Map();

function skip(reason, count = 1) {
  const kind = reason.replace(/ \([^(]*in @.*|@[\w.$]+/gs, '').replace(/\b(0x[\da-f]+|\d+)\b/g, 'N');
  reasons.set(kind, (reasons.get(kind) ?? 0) + count);
}

function llcEngine(path, mcpu, source) {
  const { stdout, status } = spawnSync('llc-16', ['-march=r600', `-mcpu=${mcpu}`, '-filetype=obj', path, '-o', '-']);
  if (status !== 0) return undefined;
  return simulatorFor(readElf(stdout), undefined, declarationsOf(source));
}

async function differenceOf(reference, engine, launches) {
  for (const launch of launches) {
    const { kind, text } = await verdictOf(reference, () => engine, launch);
    if (kind !== 'same') return text;
  }
  return '';
}

async function compareFile({ name, path, mcpu }) {
  const text = readFileSync(path, 'utf8');
  const options = { march: 'r600', mcpu, retarget: true };
  const source = sourceOf(text, options);
  const kernels = [...source.module.globals.values()].filter((global) => global.defined && isKernel(global));
  totals.kernels += kernels.length;
  let ours;
  try {
    ours = await engineAt('machine', text, options);
  } catch (error) {
    const isRefusal = /is not supported on|needs more than|which is not in \.text/.test(error.message);
    if (!isRefusal) throw error;
    return skip(`${name} is refused: ${error.message}`, kernels.length);
  }
  const theirs = await llcEngine(path, mcpu, source);
  const reference = referenceOf(source);
  for (const kernel of kernels) {
    const { launches, fault } = findLaunches(source, reference, kernel, RECIPES, { wanted: 2 });
    if (launches.length === 0) {
      skip(fault);
      continue;
    }
    const wrong = await differenceOf(reference, ours, launches);
    const llcDiffers = theirs ? await differenceOf(reference, theirs, launches) : 'it cannot compile the file';
    totals.run++;
    totals.wrong += Number(wrong !== '');
    totals.llcAgrees += Number(llcDiffers === '');
    if (wrong) console.log(`WRONG ${name} @${kernel.name}: ${wrong}`);
    if (llcDiffers) console.log(`llc ${name} @${kernel.name}: ${llcDiffers}`);
  }
}

const cases = r600Cases();
const chosen = flags.sample(cases.map(({ name }) => name));
for (const each of cases.filter(({ name }) => chosen.includes(name))) {
  await compareFile({ ...each, mcpu: flags.mcpu || each.mcpu }).catch((error) => {
    totals.wrong++;
    console.log(`WRONG ${each.name}: ${error.message}`);
  });
}
for (const [reason, count] of reasons) console.log(`not run, ${count}: ${reason}`);
const { kernels, run, wrong, llcAgrees } = totals;
console.log(`${run} of ${kernels} kernels run; ${wrong} wrong from our code; llc-16's code agrees on ${llcAgrees}`);
process.exitCode = Number(wrong > 0 || run < LEAST_SHARE_RUN * kernels);
