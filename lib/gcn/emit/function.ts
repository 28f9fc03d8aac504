// One function's share of the output. It needs no other function, so that it can be made on any thread.
import { reachableFrom } from '../../analysis/call-graph.ts';
import type { Global, Module } from '../../ir/module.ts';
import { ldsSizeOf } from '../../target/lds-layout.ts';
import { namedSgprs, occupancyOf } from '../../target/occupancy.ts';
import type { Target } from '../../target/target.ts';
import { type Operand, symbolOperand } from '../isa/operand.ts';
import type { MachineFunction, Usage } from '../mir/function.ts';
import { type CodeBody, encodeBody, printBody, type TextBody } from './body.ts';
import { countInstructions, type Figures } from './figures.ts';
import { checkScratch } from './resources.ts';
import { symbolName } from './symbols.ts';

export type Filetype = 'asm' | 'obj' | 'hsaco';

/** Plain data. */
export interface EmittedFunction {
  readonly name: string;
  readonly index: number;
  readonly usage: Usage;
  readonly figures: Figures;
  readonly body: TextBody | CodeBody;
}

const withAssembly = new WeakMap<Module, boolean>();

/** Inline assembly can define labels, macros and sections for the whole file, so such an object is made from text. */
export function goesThroughText(module: Module, filetype: Filetype): boolean {
  if (filetype === 'asm') return true;
  let found = withAssembly.get(module);
  if (found === undefined) {
    found = module.assembly.length > 0 || [...module.globals.values()].some((global) => global.hasInlineAsm);
    withAssembly.set(module, found);
  }
  return found;
}

/** Machine IR names globals as the IR does. */
function renameSymbols({ blocks, global }: MachineFunction, module: Module): void {
  const isRenamed = (named: Global): boolean => symbolName(named) !== named.name;
  if (![...reachableFrom(global, module)].some(isRenamed)) return;
  const rename = (operand: Operand): Operand => {
    const named = operand.symbol && module.globals.get(operand.symbol.name);
    return operand.symbol && named ? symbolOperand({ ...operand.symbol, name: symbolName(named) }) : operand;
  };
  for (const { instructions } of blocks) {
    for (let i = 0; i < instructions.length; i++) {
      const { uses } = instructions[i];
      for (let k = 0; k < uses.length; k++) if (uses[k].symbol) uses[k] = rename(uses[k]);
    }
  }
}

export function resourceFigures(usage: Usage, ldsBytes: number, target: Target) {
  const { sgprs, vgprs, spilledSgprs, spilledVgprs, scratchBytes, dynamicStack } = usage;
  const named = namedSgprs(target.generation, usage.vcc, usage.flatScratch, target.xnack !== 'off');
  const occupancy = occupancyOf(target, { sgprs, vgprs, ldsBytes }, named);
  return { sgprs: sgprs + named, vgprs, spilledSgprs, spilledVgprs, scratchBytes, dynamicStack, ldsBytes, occupancy };
}

/** Needs a function that has been through `EMIT_PASSES`. `index` is its place in the stream. */
export function emitFunction(
  machine: MachineFunction,
  module: Module,
  target: Target,
  filetype: Filetype,
  index: number,
): EmittedFunction {
  const { global, usage } = machine;
  checkScratch(global, usage.scratchBytes, target);
  renameSymbols(machine, module);
  const body = goesThroughText(module, filetype) ? printBody(machine, target, index) : encodeBody(machine, target);
  const resources = resourceFigures(usage, ldsSizeOf(global, module), target);
  const figures = { name: global.name, instructions: countInstructions(machine), codeBytes: body.size, ...resources };
  return { name: global.name, index, usage, figures, body };
}
