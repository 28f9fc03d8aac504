// Runs IR from a test. A launch is JSON as in docs/launches.md, and `options` are llc's flags in camel case.
import { tallyOutputs } from '../../lib/run/difference.ts';
import { answerOf } from '../../lib/run/launch/answer.ts';
import { LaunchError } from '../../lib/run/launch/errors.ts';
import { parseLaunch } from '../../lib/run/launch/launch.ts';
import { interpreterOf, referenceOf, simulatorOf } from '../../pipelines/run-ir.ts';

/** One processor of each generation, then those with other features. */
export const GENERATIONS = ['tahiti', 'hawaii', 'tonga', 'gfx900', 'gfx1010', 'gfx1030', 'gfx1100'];

/** `stage` is `parsed`, `simplified` or `legal` for the interpreter, or `machine` for the simulator. */
export const engineAt = async (stage, ir, options) =>
  stage === 'machine' ? simulatorOf(ir, { verify: true, ...options }) : interpreterOf(ir, options, stage);

const buffersOf = (engine, launch) => answerOf(engine.run(parseLaunch(launch), { strict: true })).buffers;

/** Compiles with the verifiers on, and runs in the strict simulator. Gives the buffers by argument index. */
export const runIr = async (ir, launch, options) => buffersOf(await engineAt('machine', ir, options), launch);

/** Gives the buffers by argument index. */
export const interpret = (ir, launch, { stage, ...options } = {}) => buffersOf(interpreterOf(ir, options, stage), launch);

/**
 * One launch on the reference interpreter and on the engine that `makeEngine` gives. The `kind` is `same`, `different`,
 * `reported` (by that engine), or `undefined` if the IR gives the launch no meaning.
 */
export async function verdictOf(reference, makeEngine, json, stepLimit) {
  const launch = parseLaunch(json);
  let expected;
  try {
    expected = reference.run(launch, { stepLimit });
    const actual = (await makeEngine()).run(launch, { strict: true, stepLimit: stepLimit && 100 * stepLimit });
    const tally = tallyOutputs(expected, actual);
    return { kind: tally.difference ? 'different' : 'same', text: tally.difference?.text ?? '', expected, ...tally };
  } catch (error) {
    if (!(error instanceof LaunchError)) throw error;
    return { kind: expected ? 'reported' : 'undefined', text: error.message };
  }
}

/** What is wrong with the code's results, as the interpreter sees them; '' if nothing is. */
export async function compareIr(ir, launch, { against = 'machine', ...options }) {
  const { kind, text, comparedBytes } = await verdictOf(referenceOf(ir, options), () => engineAt(against, ir, options), launch);
  if (kind !== 'same') return `${kind}: ${text}`;
  return comparedBytes ? '' : 'no result is defined';
}
