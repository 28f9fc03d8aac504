import { Op } from '../../ir/ops.ts';
import { TypeKind, V2F16 } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import { isInlineConstant } from '../isa/constants.ts';
import { AluModifier } from '../isa/instruction.ts';
import { DataType } from '../isa/opcode.ts';
import { immediate, immediate64, type Operand } from '../isa/operand.ts';
import { isImmediate, type Selector } from './selector.ts';

/** Collects an instruction's operands, turning negations and absolute values into modifiers. */
export class FloatSources {
  readonly operands: Operand[] = [];
  modifiers = 0;

  constructor(private readonly s: Selector) {}

  add(value: Value, negate = false): this {
    const { s } = this;
    const index = this.operands.length;
    for (; s.sees(value, Op.FNeg); value = value.args[0]) negate = !negate;
    if (value.type.kind === TypeKind.Vector) return this.addPacked(value, negate);
    for (; s.sees(value, Op.FAbs); value = value.args[0]) this.modifiers |= AluModifier.Abs << index;
    const operand = s.operand(value);
    const isPlain = (this.modifiers & (AluModifier.Abs << index)) === 0;
    const flipsConstant = negate && isPlain && isImmediate(operand) && (operand.low | operand.high) !== 0;
    if (negate && !flipsConstant) this.modifiers |= AluModifier.Neg << index;
    this.operands.push(flipsConstant ? negated(operand, value.type.bits) : operand);
    return this;
  }

  private addPacked(value: Value, negate: boolean): this {
    const { s } = this;
    const index = this.operands.length;
    const operand = s.operand(value);
    const half = immediate(operand.low & 0xffff);
    const isSplat = isImmediate(operand) && operand.low >>> 16 === half.low;
    // An inline constant fills the low half only, so both halves must read that one.
    const isInline =
      isSplat &&
      isInlineConstant(half, value.type === V2F16 ? DataType.F16 : DataType.B16, s.generation) &&
      half.low < 0x8000;
    if (!isInline) this.modifiers |= AluModifier.OpSelHi << index;
    if (negate) this.modifiers |= (AluModifier.Neg | AluModifier.Abs) << index;
    this.operands.push(isInline ? half : isImmediate(operand) ? s.scalarWord(operand) : operand);
    return this;
  }
}

const negated = ({ low, high }: Operand, bits: number): Operand =>
  bits === 64 ? immediate64(low, high ^ (1 << 31)) : immediate(low ^ (1 << (bits - 1)));
