// Small questions about instructions, and the program-control instructions that these passes add.
import { Instruction } from '../isa/instruction.ts';
import { type Opcode, Trait } from '../isa/opcode.ts';
import { OPCODES } from '../isa/opcodes.ts';
import { type Operand, OperandKind, Register, register } from '../isa/operand.ts';

const NO_OPERANDS: Operand[] = [];

export const { s_nop, s_waitcnt, s_waitcnt_vscnt, s_waitcnt_depctr, s_swappc_b64, s_setpc_b64 } = OPCODES;

/** An instruction with nothing but its 16-bit constant. */
export function control(opcode: Opcode, immediate: number): Instruction {
  const instruction = new Instruction(opcode, NO_OPERANDS, NO_OPERANDS);
  instruction.immediate = immediate;
  return instruction;
}

export const waitForStores = (): Instruction =>
  new Instruction(s_waitcnt_vscnt, NO_OPERANDS, [register(Register.Null)]);

/** A call, a return or a tail call: what runs next is not in sight. */
export const leavesFunction = (opcode: Opcode): boolean => opcode === s_swappc_b64 || opcode === s_setpc_b64;

export const overlaps = (operand: Operand, first: number, size: number): boolean =>
  operand.kind === OperandKind.Register && operand.register < first + size && first < operand.register + operand.size;

export function names(operands: readonly Operand[], first: number, size: number): boolean {
  for (let i = 0; i < operands.length; i++) if (overlaps(operands[i], first, size)) return true;
  return false;
}

export const writesExec = ({ opcode, defs }: Instruction): boolean =>
  (opcode.traits & Trait.WritesExec) !== 0 || names(defs, Register.Exec, 2);

/** Control never reaches the next instruction. */
export const isBarrierToFlow = (opcode: Opcode): boolean =>
  opcode === OPCODES.s_branch || opcode === OPCODES.s_endpgm || opcode === s_setpc_b64;
