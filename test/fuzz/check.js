import { parseLaunch } from '../../lib/run/launch/launch.ts';
import { referenceOf, sourceOf } from '../../pipelines/run-ir.ts';
import { engineAt, verdictOf } from '../support/run.js';
import { printProgram } from './program.js';

/** Shrinking makes endless loops, which must be given up quickly. A program as generated always ends. */
const STEP_LIMITS = { shrunk: 30_000, generated: 10_000_000 };

/** The verdict on a program at one stage. The kind `thrown` is an error while compiling. */
export async function check(program, options, stage = 'machine', isShrunk = false) {
  const ir = printProgram(program);
  let compiling = false;
  const compile = () => {
    compiling = true;
    return engineAt(stage, ir, options);
  };
  try {
    const limit = isShrunk ? STEP_LIMITS.shrunk : STEP_LIMITS.generated;
    return await verdictOf(referenceOf(sourceOf(ir, options)), compile, parseLaunch(program.launch), limit);
  } catch (error) {
    return { kind: compiling ? 'thrown' : 'invalid', text: error.message, error };
  }
}

/** The same for two failures that look like one fault. */
export function signatureOf({ kind, text }) {
  return kind === 'different' ? kind : `${kind}: ${text.replace(/-?\d+|\(.*/gs, '#').slice(0, 70)}`;
}
