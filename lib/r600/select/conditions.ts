// Comparisons, and their uses: choices between words, and the tests that control flow follows.
import { FloatPredicate, IntPredicate, invertFloatPredicate } from '../../ir/flags.ts';
import type { Value } from '../../ir/values.ts';
import { type Opcode, OPCODES } from '../isa/opcodes.ts';
import { isImmediate, isNumber, type Source } from '../mir/function.ts';
import { isSame, type Selector, ZERO } from './selector.ts';

const { SETE_INT, SETNE_INT, SETGT_INT, SETGE_INT, SETGT_UINT, SETGE_UINT, AND_INT, OR_INT, NOT_INT } = OPCODES;
const { SETE_DX10, SETNE_DX10, SETGT_DX10, SETGE_DX10, CNDE_INT, CNDGT_INT, CNDGE_INT } = OPCODES;
const { PRED_SETE_INT, PRED_SETNE_INT, PRED_SETGT_INT, PRED_SETGE_INT, PRED_SETGT_UINT, PRED_SETGE_UINT } = OPCODES;

/** By `IntPredicate`. Those for "less" take their operands the other way round. */
const COMPARES = [
  SETE_INT,
  SETNE_INT,
  SETGT_UINT,
  SETGE_UINT,
  SETGT_UINT,
  SETGE_UINT,
  SETGT_INT,
  SETGE_INT,
  SETGT_INT,
  SETGE_INT,
];

const { Eq, Ne, Ult, Ule, Sgt, Slt } = IntPredicate;

function compareWords(s: Selector, predicate: IntPredicate, x: Source, y: Source): Source {
  const isLess = predicate === Ult || predicate === Ule || predicate >= Slt;
  return isLess ? s.alu(COMPARES[predicate], y, x) : s.alu(COMPARES[predicate], x, y);
}

export function compareIntegers(s: Selector, { args, imm }: Value): Source {
  const predicate: IntPredicate = imm;
  const x = s.words(args[0]);
  const y = s.words(args[1]);
  if (x.length === 1) return compareWords(s, predicate, x[0], y[0]);
  const low = compareWords(s, predicate >= Sgt ? predicate - Sgt + IntPredicate.Ugt : predicate, x[0], y[0]);
  const high = compareWords(s, predicate, x[1], y[1]);
  if (predicate === Eq || predicate === Ne) return s.alu(predicate === Eq ? AND_INT : OR_INT, low, high);
  return choose(s, s.alu(SETE_INT, x[1], y[1]), low, high);
}

export function compareFloats(s: Selector, predicate: FloatPredicate, x: Source, y: Source): Source {
  // prettier-ignore
  switch (predicate) {
    case FloatPredicate.False: return ZERO;
    case FloatPredicate.Oeq:   return s.alu(SETE_DX10, x, y);
    case FloatPredicate.Une:   return s.alu(SETNE_DX10, x, y);
    case FloatPredicate.Ogt:   return s.alu(SETGT_DX10, x, y);
    case FloatPredicate.Oge:   return s.alu(SETGE_DX10, x, y);
    case FloatPredicate.Olt:   return s.alu(SETGT_DX10, y, x);
    case FloatPredicate.Ole:   return s.alu(SETGE_DX10, y, x);
    case FloatPredicate.One:   return s.alu(OR_INT, s.alu(SETGT_DX10, x, y), s.alu(SETGT_DX10, y, x));
    case FloatPredicate.Ord:   return s.alu(AND_INT, s.alu(SETE_DX10, x, x), s.alu(SETE_DX10, y, y));
    default:                   return s.not(compareFloats(s, invertFloatPredicate(predicate), x, y));
  }
}

/** The conditional moves compare with zero by themselves. */
export function choose(s: Selector, condition: Source, yes: Source, no: Source): Source {
  if (isNumber(condition)) return condition.value ? yes : no;
  if (isSame(yes, no)) return yes;
  if (isImmediate(yes, -1) && isImmediate(no, 0)) return condition;
  const compare = s.definitionOf(condition);
  if (compare?.opcode === NOT_INT) return choose(s, compare.sources[0], no, yes);
  if (compare?.sources.length === 2) {
    const { opcode } = compare;
    const [x, y] = compare.sources;
    if (isImmediate(y, 0)) {
      if (opcode === SETE_INT) return s.alu(CNDE_INT, x, yes, no);
      if (opcode === SETNE_INT) return s.alu(CNDE_INT, x, no, yes);
      if (opcode === SETGT_INT || opcode === SETGE_INT)
        return s.alu(opcode === SETGT_INT ? CNDGT_INT : CNDGE_INT, x, yes, no);
    }
    if (opcode === SETGT_INT && isImmediate(y, -1)) return s.alu(CNDGE_INT, x, yes, no);
    if (opcode === SETGT_INT && isImmediate(x, 0)) return s.alu(CNDGE_INT, y, no, yes);
    if (opcode === SETGT_INT && isImmediate(x, 1)) return s.alu(CNDGT_INT, y, no, yes);
  }
  return s.alu(CNDE_INT, condition, no, yes);
}

/** A comparison, the test that agrees with it, and the one that disagrees once the operands are swapped. */
// prettier-ignore
const TESTS: readonly (readonly [Opcode, Opcode, Opcode])[] = [
  [SETE_INT,   PRED_SETE_INT,   PRED_SETNE_INT],
  [SETNE_INT,  PRED_SETNE_INT,  PRED_SETE_INT],
  [SETGT_INT,  PRED_SETGT_INT,  PRED_SETGE_INT],
  [SETGE_INT,  PRED_SETGE_INT,  PRED_SETGT_INT],
  [SETGT_UINT, PRED_SETGT_UINT, PRED_SETGE_UINT],
  [SETGE_UINT, PRED_SETGE_UINT, PRED_SETGT_UINT],
];

/** Adds `marker`, an IF or a BREAK, for the lanes whose condition is as `wanted`. */
export function test(s: Selector, marker: Opcode, condition: Source, wanted: boolean): void {
  const compare = s.definitionOf(condition);
  if (compare?.opcode === NOT_INT) return test(s, marker, compare.sources[0], !wanted);
  const row = TESTS.find(([opcode]) => opcode === compare?.opcode);
  if (row && compare) s.emit(row[wanted ? 1 : 2], [], wanted ? compare.sources.slice() : compare.sources.toReversed());
  else s.emit(wanted ? PRED_SETNE_INT : PRED_SETE_INT, [], [condition, ZERO]);
  s.emit(marker, [], []);
}
