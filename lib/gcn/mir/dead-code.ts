// Removes instructions whose results nothing reads. Needs blocks in an order where definitions come before uses.

import type { Instruction } from '../isa/instruction.ts';
import { Trait } from '../isa/opcode.ts';
import { OperandKind } from '../isa/operand.ts';
import type { MachineFunction } from './function.ts';
import { Hint } from './pseudo.ts';

const STAYS = Trait.Effect | Trait.Branch | Trait.Store | Trait.WritesExec;

export function removeDeadInstructions({ blocks, temps }: MachineFunction): void {
  const isRead = new Uint8Array(temps.length);
  for (const { phis } of blocks) for (let i = 0; i < phis.length; i++) markUses(phis[i], isRead);
  for (let id = blocks.length - 1; id >= 0; id--) {
    const block = blocks[id];
    const { instructions } = block;
    let isSccRead = false;
    let first = instructions.length;
    for (let i = first - 1; i >= 0; i--) {
      const instruction = instructions[i];
      const { traits } = instruction.opcode;
      if (!(isSccRead && traits & Trait.WritesScc) && !isNeeded(instruction, isRead)) continue;
      if (traits & (Trait.ReadsScc | Trait.WritesScc)) isSccRead = (traits & Trait.ReadsScc) !== 0;
      markUses(instruction, isRead);
      instructions[--first] = instruction;
    }
    if (first > 0) block.instructions = instructions.slice(first);
    if (block.phis.length > 0) block.phis = block.phis.filter((phi) => isRead[phi.defs[0].id]);
  }
}

function markUses({ uses }: Instruction, isRead: Uint8Array): void {
  for (let i = 0; i < uses.length; i++) {
    const { parts } = uses[i];
    for (let k = 0; k < parts.length; k++) isRead[parts[k].id] = 1;
  }
}

function isNeeded({ opcode, defs, hints }: Instruction, isRead: Uint8Array): boolean {
  for (let i = 0; i < defs.length; i++) {
    const { kind, parts } = defs[i];
    if (kind === OperandKind.Register) return true;
    for (let k = 0; k < parts.length; k++) if (isRead[parts[k].id]) return true;
  }
  return (
    (opcode.traits & STAYS) !== 0 ||
    (hints & Hint.Ordered) !== 0 ||
    (defs.length === 0 && !(opcode.traits & Trait.WritesScc))
  );
}
