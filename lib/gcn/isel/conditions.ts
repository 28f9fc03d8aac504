// Comparisons, logic on conditions, and selects.
//
// Every condition is a lane mask that is right for the lanes that were active where it was made. One from the scalar
// unit is all ones or all zeros, and its users take it from SCC where they can, which often leaves the mask dead.

import { Level } from '../../analysis/uniformity.ts';
import { isConstant } from '../../ir/constants.ts';
import { Op } from '../../ir/ops.ts';
import { I1, I64, TypeKind } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import type { Opcode } from '../isa/opcode.ts';
import { OPCODES } from '../isa/opcodes.ts';
import { immediate, type Operand } from '../isa/operand.ts';
import { tuple } from '../mir/function.ts';
import { salu, valu } from './alu.ts';
import { FloatSources } from './float-sources.ts';
import { ALL_ONES, isImmediate, ONE, type Rules, type Selector, ZERO } from './selector.ts';

/** In the order of `IntPredicate` and of `FloatPredicate`. */
const RELATIONS = ['eq', 'ne', 'gt', 'ge', 'lt', 'le'] as const;
// prettier-ignore
const FLOAT_RELATIONS =
  ['f', 'eq', 'gt', 'ge', 'lt', 'le', 'lg', 'o', 'u', 'nlg', 'nle', 'nlt', 'nge', 'ngt', 'neq', 'tru'] as const;
const SIGNED_RELATIONS = ['gt', 'ge', 'lt', 'le'] as const;

const SCALAR_COMPARES = [
  ...RELATIONS.map((relation) => OPCODES[`s_cmp_${relation === 'ne' ? 'lg' : relation}_u32`]),
  ...SIGNED_RELATIONS.map((relation) => OPCODES[`s_cmp_${relation}_i32`]),
];
const SCALAR_WIDE_COMPARES = [OPCODES.s_cmp_eq_u64, OPCODES.s_cmp_lg_u64];
const [COMPARES, WIDE_COMPARES] = ([32, 64] as const).map((bits) => [
  ...RELATIONS.map((relation) => OPCODES[`v_cmp_${relation}_u${bits}`]),
  ...SIGNED_RELATIONS.map((relation) => OPCODES[`v_cmp_${relation}_i${bits}`]),
]);
/** By width divided by 32. */
const FLOAT_COMPARES = ([16, 32, 64] as const).map((bits) =>
  FLOAT_RELATIONS.map((relation) => OPCODES[`v_cmp_${relation}_f${bits}`]),
);
const CLASS_TESTS = [OPCODES.v_cmp_class_f16, OPCODES.v_cmp_class_f32, OPCODES.v_cmp_class_f64];

/** The `x` of `not x`, for a condition or an i32. */
export function negatedOperand(s: Selector, value: Value): Value | undefined {
  if (!s.sees(value, Op.Xor) || !isConstant(value.args[1])) return undefined;
  return value.args[1].imm === (value.type === I1 ? 1 : -1) ? value.args[0] : undefined;
}

function compareOnScalarUnit(s: Selector, { imm, args }: Value): void {
  salu(s, (args[0].type === I64 ? SCALAR_WIDE_COMPARES : SCALAR_COMPARES)[imm], [
    s.operand(args[0]),
    s.operand(args[1]),
  ]);
}

/** Puts a uniform condition in SCC. */
export function setScc(s: Selector, condition: Value): void {
  if (s.scc === condition) return;
  if (s.levelOf(condition) !== Level.Scalar) salu(s, s.masks.and, [s.operand(condition), s.masks.exec]);
  else if (condition.op === Op.ICmp) compareOnScalarUnit(s, condition);
  else salu(s, OPCODES.s_cmp_lg_u32, [s.words(condition)[0], ZERO]);
  s.scc = condition;
}

export const maskFromScc = (s: Selector): Operand => salu(s, s.masks.select, [s.masks.all, s.masks.none]);

/** Without the pin that its definition may have had. */
export const defineMask = (s: Selector, value: Value, mask: Operand): void => s.define(value, tuple(mask.parts));

export function selectConditionLogic(s: Selector, value: Value): void {
  const { masks } = s;
  const { op, args } = value;
  const plain = op === Op.And ? masks.and : op === Op.Or ? masks.or : masks.xor;
  const negating = op === Op.And ? masks.andNot : op === Op.Or ? masks.orNot : masks.xorNot;
  const second = negatedOperand(s, args[1]);
  const first = second ? undefined : negatedOperand(s, args[0]);
  const uses = first ? [s.operand(args[1]), s.operand(first)] : [s.operand(args[0]), s.operand(second ?? args[1])];
  s.define(value, salu(s, (first ?? second) ? negating : plain, uses));
  if (s.isScalar(value)) s.scc = value;
}

function selectWord(s: Selector, value: Value, condition: Value, whenTrue: Operand, whenFalse: Operand): Operand {
  if (!s.isScalar(value)) return valu(s, OPCODES.v_cndmask_b32, [whenFalse, whenTrue, s.operand(condition)]);
  setScc(s, condition);
  return salu(s, OPCODES.s_cselect_b32, [whenTrue, whenFalse]);
}

function selectCondition(s: Selector, condition: Value, whenTrue: Value, whenFalse: Value): Operand {
  const { masks } = s;
  const arms = [s.operand(whenTrue), s.operand(whenFalse)];
  if (s.levelOf(condition) === Level.Scalar) {
    setScc(s, condition);
    return salu(s, masks.select, arms);
  }
  const mask = s.operand(condition);
  return salu(s, masks.or, [salu(s, masks.and, [arms[0], mask]), salu(s, masks.andNot, [arms[1], mask])]);
}

const isSame = (a: Operand, b: Operand): boolean => a === b || (isImmediate(a) && isImmediate(b) && a.low === b.low);

function select(s: Selector, value: Value): void {
  const negated = negatedOperand(s, value.args[0]);
  const condition = negated ?? value.args[0];
  const whenTrue = value.args[negated ? 2 : 1];
  const whenFalse = value.args[negated ? 1 : 2];
  if (value.type === I1) return s.define(value, selectCondition(s, condition, whenTrue, whenFalse));
  if (value.type.kind === TypeKind.Float && value.type.bits === 32 && !s.isScalar(value)) {
    const sources = new FloatSources(s).add(whenFalse).add(whenTrue);
    sources.operands.push(s.operand(condition));
    return s.define(value, valu(s, OPCODES.v_cndmask_b32, sources.operands, sources.modifiers));
  }
  const a = s.words(whenTrue);
  const b = s.words(whenFalse);
  const words: Operand[] = [];
  for (let i = 0; i < a.length; i++)
    words.push(isSame(a[i], b[i]) ? a[i] : selectWord(s, value, condition, a[i], b[i]));
  s.defineWords(value, words);
}

function extend(s: Selector, value: Value, set: Operand): void {
  const negated = negatedOperand(s, value.args[0]);
  s.define(value, selectWord(s, value, negated ?? value.args[0], negated ? ZERO : set, negated ? set : ZERO));
}

function compareIntegers(s: Selector, value: Value): void {
  const { imm, args } = value;
  if (s.isScalar(value)) {
    compareOnScalarUnit(s, value);
    s.define(value, maskFromScc(s));
    s.scc = value;
    return;
  }
  const opcode: Opcode = (args[0].type === I64 ? WIDE_COMPARES : COMPARES)[imm];
  defineMask(s, value, valu(s, opcode, [s.operand(args[0]), s.operand(args[1])]));
}

function compareFloats(s: Selector, value: Value): void {
  const { imm, args } = value;
  const sources = new FloatSources(s).add(args[0]).add(args[1]);
  defineMask(s, value, valu(s, FLOAT_COMPARES[args[0].type.bits >> 5][imm], sources.operands, sources.modifiers));
}

function testClass(s: Selector, value: Value): void {
  const [tested, classes] = value.args;
  const { operands, modifiers } = new FloatSources(s).add(tested);
  operands.push(isConstant(classes) ? immediate(classes.imm & 0x3ff) : s.operand(classes));
  defineMask(s, value, valu(s, CLASS_TESTS[tested.type.bits >> 5], operands, modifiers));
}

export const CONDITION_RULES: Rules = {
  [Op.ICmp]: compareIntegers,
  [Op.FCmp]: compareFloats,
  [Op.IsFpClass]: testClass,
  [Op.Select]: select,
  [Op.ZExt]: (s, value) => extend(s, value, ONE),
  [Op.SExt]: (s, value) => extend(s, value, ALL_ONES),
};
