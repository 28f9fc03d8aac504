// The engines that run IR text: the interpreter, at any stage up to legal IR, and the simulator after compiling.
import { emitFunction, createModuleWriter, EMIT_PASSES } from '../lib/gcn/emit/index.ts';
import { ALLOCATE_PASSES, select, SELECT_PASSES } from '../lib/gcn/passes.ts';
import { verifyMachineFunction } from '../lib/gcn/mir/verify.ts';
import { readElf } from '../lib/object/elf-reader.ts';
import { targetChoices } from '../lib/run/interpreter/choices.ts';
import { Interpreter } from '../lib/run/interpreter/index.ts';
import { Simulator } from '../lib/run/simulator/index.ts';
import type { TargetOptions } from '../lib/target/resolve.ts';
import { type IrStage, sourceOf } from './run-source.ts';

export const interpreterOf = (text: string, options: TargetOptions, stage?: IrStage): Interpreter =>
  new Interpreter(sourceOf(text, options, stage));

/** The interpreter whose results machine code must have, bit for bit. */
export const referenceOf = (text: string, options: TargetOptions): Interpreter =>
  new Interpreter(sourceOf(text, options), { choices: targetChoices });

export async function simulatorOf(text: string, options: TargetOptions): Promise<Simulator> {
  const source = sourceOf(text, options, 'legal');
  const { module, target } = source;
  const writer = createModuleWriter(module, target, 'hsaco');
  writer.begin();
  [...module.globals.values()].filter((global) => global.kind === 'function' && global.defined).forEach((global, index) => {
    const own = source.targetOf(global);
    const machine = select(source.bodyOf(global), own);
    for (const pass of [...SELECT_PASSES, ...ALLOCATE_PASSES, ...EMIT_PASSES]) pass.run(machine, own);
    verifyMachineFunction(machine, own);
    writer.add(emitFunction(machine, module, own, 'hsaco', index));
  });
  const bytes = await writer.end();
  return new Simulator(readElf(typeof bytes === 'string' ? new Uint8Array() : bytes), target);
}
