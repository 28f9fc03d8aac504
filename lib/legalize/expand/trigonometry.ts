// Sine and cosine of a float, within 4 ulp for every finite input. The chip's instructions only have an absolute
// bound, so they serve `afn` alone. Both functions are ±sin(r) for r = |x| - (n + phase) * π, with |r| about π/2 at
// most: the phase is 0 for the sine and -1/2 for the cosine, and the sign is the parity of n.
import { int32 } from '../../ir/constants.ts';
import { Flag, FloatPredicate } from '../../ir/flags.ts';
import { Op } from '../../ir/ops.ts';
import { F32, F64, I32 } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import { Generation } from '../../target/processors.ts';
import type { LegalBuilder } from '../builder/index.ts';
import type { Rules } from '../builder/rule.ts';
import { isWidenedHalf, polynomial } from './float-steps.ts';

/** (sin(r) - r) / r^3 in powers of r^2: the fit with the least relative error in sin(r), 7e-9, up to |r| = 1.59. */
const SINE_TERMS = [2.60208317e-6, -0.000198080026, 0.00833304556, -0.166666588];

/** π as a sum of floats. */
const PI_PARTS = [3.1415927410125732, -8.742277657347586e-8, -3.4302490200117637e-15];

const LARGE = 2 ** 17;

/** The angle r, and n as an i32 of which only the parity counts. */
type Reduced = readonly [angle: Value, halfTurns: Value];

const addPhase = (b: LegalBuilder, x: Value, phase: number): Value => (phase ? b.fadd(x, phase) : x);

/** Cody and Waite's reduction. The first difference is exact. */
function reduceSmall(b: LegalBuilder, x: Value, phase: number): Reduced {
  const n = b.unary(Op.RoundEven, b.ternary(Op.FMulAdd, x, 1 / Math.PI, -phase));
  const multiple = addPhase(b, n, phase);
  return [PI_PARTS.reduce((rest, part) => b.fma(multiple, -part, rest), x), b.convert(Op.FpToSi, n, I32)];
}

/** Payne and Hanek's, in doubles. `TrigPreop` gives 53 bits of 2/π at a time, past those that only add whole turns. */
function reduceLarge(b: LegalBuilder, input: Value, phase: number): Reduced {
  const x = b.convert(Op.FpExt, input, F64);
  const [first, second, third] = [0, 1, 2].map((index) => b.emit(Op.TrigPreop, F64, [x, int32(index)]));
  const half = b.fmul(x, 0.5);
  const turns = b.unary(Op.RoundEven, b.fmul(b.fmul(half, first), 0.5));
  const leading = b.fma(half, first, b.fmul(turns, -2));
  const n = b.unary(Op.RoundEven, addPhase(b, b.fma(half, second, leading), -phase));
  const fraction = b.fma(half, third, b.fma(half, second, b.fsub(leading, addPhase(b, n, phase))));
  return [b.convert(Op.FpTrunc, b.fmul(fraction, Math.PI), F32), b.convert(Op.FpToSi, n, I32)];
}

/** Before gfx9 the instructions take at most 256 turns. */
function estimate(b: LegalBuilder, op: Op, x: Value): Value {
  const turns = b.fmul(x, 0.5 / Math.PI);
  const reduced = b.target.generation < Generation.Gfx9 ? b.unary(Op.Fract, turns) : turns;
  return b.unary(op === Op.Sin ? Op.NativeSin : Op.NativeCos, reduced);
}

function sineOrCosine(b: LegalBuilder, { op, type, args: [x], flags }: Value): Value | undefined {
  if (type !== F32) return undefined;
  if (flags & Flag.Approximate) return estimate(b, op, x);
  const phase = op === Op.Sin ? 0 : -0.5;
  const magnitude = b.fabs(x);
  const small = reduceSmall(b, magnitude, phase);
  const [angle, halfTurns] = isWidenedHalf(x)
    ? small
    : b.when(b.fcmp(FloatPredicate.Oge, magnitude, LARGE), small, () => reduceLarge(b, magnitude, phase));
  const square = b.fmul(angle, angle);
  const sine = b.ternary(Op.FMulAdd, angle, b.fmul(square, polynomial(b, square, SINE_TERMS)), angle);
  const sign = b.xor(b.shl(halfTurns, 31), op === Op.Sin ? b.and(b.bitcast(x, I32), 1 << 31) : 0);
  return b.bitcast(b.xor(b.bitcast(sine, I32), sign), F32);
}

export const TRIGONOMETRY_RULES: Rules = [[sineOrCosine, Op.Sin, Op.Cos]];
