// The engines that run IR text: the interpreter, and the simulator after compiling.
import type { Func } from '../lib/ir/function.ts';
import type { Global } from '../lib/ir/module.ts';
import { parseModule } from '../lib/ir/parser/index.ts';
import { verifyFunction } from '../lib/ir/verify/index.ts';
import { readElf } from '../lib/object/elf-reader.ts';
import { targetChoices } from '../lib/run/interpreter/choices.ts';
import { Interpreter, type Source } from '../lib/run/interpreter/index.ts';
import { Simulator } from '../lib/run/simulator/index.ts';
import { resolveTarget, targetFor, type TargetOptions } from '../lib/target/resolve.ts';
import type { Target } from '../lib/target/target.ts';
import { compile, type CompileOptions } from './compile.ts';

/** `target` is the module's. */
export function sourceOf(text: string, options: TargetOptions): Source & { readonly target: Target } {
  const { module, parseBody } = parseModule(text);
  const target = resolveTarget(options, module);
  function bodyOf(global: Global): Func {
    const func = parseBody(global);
    verifyFunction(func);
    return func;
  }
  return { module, target, legal: false, bodyOf, targetOf: (global) => targetFor(target, global) };
}

export const interpreterOf = (source: Source): Interpreter => new Interpreter(source, { settled: true });

/** The interpreter whose results machine code must have, bit for bit. */
export const referenceOf = (source: Source): Interpreter => new Interpreter(source, { choices: targetChoices });

/** `target` gives the wave size, which an object with no OS does not record. */
export async function simulatorOf(text: string, options: CompileOptions, target: Target): Promise<Simulator> {
  const { output } = await compile(text, { ...options, filetype: 'hsaco' });
  return new Simulator(readElf(output), target);
}
