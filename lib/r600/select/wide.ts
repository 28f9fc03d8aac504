// 64-bit sums and shifts, and carries, from words.
import { Op } from '../../ir/ops.ts';
import type { Value } from '../../ir/values.ts';
import { OPCODES } from '../isa/opcodes.ts';
import { isImmediate, isNumber, type Source } from '../mir/function.ts';
import { type Selector, ZERO } from './selector.ts';

const { ADD_INT, SUB_INT, ADDC_UINT, SUBB_UINT, AND_INT, OR_INT, SETGT_UINT } = OPCODES;
const { LSHL, LSHR, ASHR, BIT_ALIGN_INT, CNDE_INT } = OPCODES;

export function wideSum(s: Selector, { op, args }: Value): Source[] {
  const x = s.words(args[0]);
  const y = s.words(args[1]);
  const step = op === Op.Add ? ADD_INT : SUB_INT;
  const carry = s.alu(op === Op.Add ? ADDC_UINT : SUBB_UINT, x[0], y[0]);
  return [s.alu(step, x[0], y[0]), s.alu(step, s.alu(step, x[1], y[1]), carry)];
}

/** The result, then the condition for `Flag`. A condition that is set is -1, so taking it away adds 1. */
export function sumWithCarry(s: Selector, { op, args }: Value): Source[] {
  const [x, y, carry] = args.map((arg) => s.word(arg));
  const adds = op === Op.AddCarry;
  const partial = s.alu(adds ? ADD_INT : SUB_INT, x, y);
  const first = adds ? s.alu(SETGT_UINT, y, partial) : s.alu(SETGT_UINT, y, x);
  if (isImmediate(carry, 0)) return [partial, first];
  const whole = s.alu(adds ? SUB_INT : ADD_INT, partial, carry);
  return [whole, s.alu(OR_INT, first, adds ? s.alu(SETGT_UINT, partial, whole) : s.alu(SETGT_UINT, whole, partial))];
}

/** The high word of `high:low` shifted left. Shifting right by 1 first lets an amount of 0 mean 32. */
function funnelLeft(s: Selector, high: Source, low: Source, amount: Source): Source {
  if (isNumber(amount)) return amount.value & 31 ? s.alu(BIT_ALIGN_INT, high, low, -amount.value & 31) : high;
  return s.alu(BIT_ALIGN_INT, s.alu(LSHR, high, 1), s.alu(BIT_ALIGN_INT, high, low, 1), s.not(amount));
}

/** Shifts by the low five bits of the amount, and then by a whole word if the sixth is set. */
export function wideShift(s: Selector, { op, args }: Value): Source[] {
  const [low, high] = s.words(args[0]);
  const amount = s.word(args[1]);
  const byWord = s.alu(AND_INT, amount, 32);
  const pick = (near: Source, far: Source): Source =>
    isNumber(byWord) ? (byWord.value ? far : near) : s.alu(CNDE_INT, byWord, near, far);
  if (op === Op.Shl) {
    const shifted = s.alu(LSHL, low, amount);
    return [pick(shifted, ZERO), pick(funnelLeft(s, high, low, amount), shifted)];
  }
  const shifted = s.alu(op === Op.LShr ? LSHR : ASHR, high, amount);
  return [
    pick(s.alu(BIT_ALIGN_INT, high, low, amount), shifted),
    pick(shifted, op === Op.LShr ? ZERO : s.alu(ASHR, high, 31)),
  ];
}
