// Runs every kernel of a corpus from its IR and from our code, on launches made for it, and counts what could not run.
// Usage: node test/support/bundled.js test/compare/execution.js [darktable|reference|ocml|hashcat|upstream]...
//          [--mcpu A,B] [--only FILE] [--every N] [--kernel NAME] [--against machine|legal]
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { isEntryPoint } from '../../lib/ir/module.ts';
import { referenceOf, sourceOf } from '../../pipelines/run-ir.ts';
import { corpusFlags } from '../support/corpus.js';
import { findLaunches } from '../support/made-launch.js';
import { engineAt, verdictOf } from '../support/run.js';
import { CORPORA } from './corpora.js';

const LEAST_SHARE_RUN = 0.8;
const flags = corpusFlags({ mcpu: '', kernel: '', against: 'machine', verbose: '' });

const reasonOf = (message) =>
  message
    .replace(/ \([^(]*in @.*|@[\w.$]+/gs, '')
    .replace(/\b(0x[\da-f]+|\d+)\b/g, 'N')
    .slice(0, 90);

/** Gives `{ wrong }` for a fault of ours, `{ skipped }` for a kernel that could not be run, or neither. */
async function judge(corpus, { source, reference, engine }, global) {
  const { launches, idle, fault } = findLaunches(source, reference, global, corpus.recipes, corpus);
  if (!launches.length) return { skipped: fault };
  if (idle && corpus.mustWork) return { skipped: 'no launch changes a buffer' };
  for (const launch of launches) {
    let { kind, text } = await verdictOf(reference, () => engine, launch, corpus.stepLimit);
    if (corpus.storesUndef && /a store depends on a register that was never written/.test(text)) {
      const unchecked = { run: (same, options) => engine.run(same, { ...options, checks: false }) };
      ({ kind, text } = await verdictOf(reference, () => unchecked, launch, corpus.stepLimit));
    }
    if (kind !== 'same') return { wrong: `${kind}: ${text}` };
  }
  return { idle: idle && `changes no buffer${fault ? `; other launches: ${fault}` : ''}` };
}

async function* verdicts(corpus, path, mcpu) {
  const text = (corpus.prepare ?? String)(readFileSync(path, 'utf8'));
  const options = { mcpu, retarget: true, ...corpus.optionsFor?.(text) };
  let program;
  try {
    const source = sourceOf(text, options);
    program = { source, reference: referenceOf(source), engine: await engineAt(flags.against, text, options) };
  } catch (error) {
    const kernels = text.match(/^define .*amdgpu_(kernel|cs|ps|vs) /gm) ?? [];
    const verdict =
      error.line || /^undefined symbol/.test(error.message)
        ? { skipped: `refused: ${error.message}` }
        : { wrong: error.message };
    for (const [index] of kernels.entries()) yield { name: '', quiet: index > 0, ...verdict };
    return;
  }
  for (const global of program.source.module.globals.values()) {
    if (!global.defined || !isEntryPoint(global) || !global.name.includes(flags.kernel)) continue;
    yield { name: global.name, ...(await judge(corpus, program, global).catch((error) => ({ wrong: error.message }))) };
  }
}

async function runCorpus(title, corpus) {
  const totals = { kernels: 0, same: 0, idle: 0, wrong: 0 };
  const reasons = new Map();
  for (const path of flags.sample(corpus.files())) {
    for (const mcpu of flags.mcpu ? flags.mcpu.split(',') : corpus.processors) {
      for await (const { name, wrong, skipped, idle, quiet } of verdicts(corpus, path, mcpu)) {
        totals.kernels++;
        totals[wrong ? 'wrong' : 'same'] += Number(!skipped);
        totals.idle += Number(Boolean(idle));
        if (idle && flags.verbose) console.log(`${basename(path)} ${mcpu} ${name}: ${idle}`);
        if (skipped) reasons.set(reasonOf(skipped), (reasons.get(reasonOf(skipped)) ?? 0) + 1);
        if (!quiet && (wrong || (skipped && (corpus.mustWork || flags.verbose))))
          console.log(`${basename(path)} ${mcpu} ${name}: ${wrong ?? `not run: ${skipped}`}`);
      }
    }
  }
  for (const [reason, count] of [...reasons].sort((a, b) => b[1] - a[1])) console.log(`  ${count} not run: ${reason}`);
  const { kernels, same, idle, wrong } = totals;
  console.log(
    `${title}: ${same} of ${kernels} kernel runs agree (${idle} of them change no buffer); ${wrong} are wrong`,
  );
  if (wrong || same < kernels * (corpus.mustWork && title !== 'ocml' ? 1 : LEAST_SHARE_RUN)) process.exitCode = 1;
}

for (const title of flags.positionals.length ? flags.positionals : Object.keys(CORPORA))
  await runCorpus(title, CORPORA[title]);
