import { AtomicOperation, Ordering, packAccess, Scope } from '../../../../ir/access.ts';
import { float, TRUE, undef } from '../../../../ir/constants.ts';
import { Op } from '../../../../ir/ops.ts';
import { AddressSpace, I32, I64, TypeKind, VOID } from '../../../../ir/types.ts';
import { detailOf, type Value } from '../../../../ir/values.ts';
import { isNative, type Lowering, NO_PARTS, zeroOf } from '../../context.ts';
import { fromWords, toWords } from '../../values/bits.ts';
import { ballot } from '../lanes.ts';
import { type Derivation, type Row, stringIn } from './row.ts';

const activeLanes = (cx: Lowering, bits = cx.target.waveSize): Value => ballot(cx, TRUE, bits)[0];

/** Visits the active lanes in order. Where `start` is absent, meeting a value twice does no harm. */
function reduction(op: Op, start?: number): Derivation {
  return (cx, [source], call) => {
    const { b } = cx;
    const { type } = call;
    if (!isNative(type) || type.bits < 32) cx.refuseIntrinsic(call);
    const words = toWords(cx, cx.parts(source), type);
    function read(laneOp: Op, ...lane: Value[]): Value {
      const moved = words.map((word) => b.emit(laneOp, I32, [word, ...lane]));
      return fromWords(cx, moved, type)[0];
    }
    const first =
      start === undefined ? read(Op.ReadFirstLane) : type.kind === TypeKind.Float ? float(type, start) : zeroOf(type);
    const [total] = b.repeat([first, activeLanes(cx)], ([partial, lanes]) => {
      const lane = b.low(b.emit(Op.Cttz, lanes.type, [lanes], 1));
      const rest = b.and(lanes, b.sub(lanes, 1));
      return { next: [b.binary(op, partial, read(Op.ReadLane, lane)), rest], again: b.ne(rest, 0) };
    });
    return [total];
  };
}

/** Changes a counter in LDS by the number of active lanes, and gives them all its old value. */
function counting(operation: AtomicOperation): Derivation {
  return (cx, [counter], call) => {
    const { b } = cx;
    const { space } = counter.type;
    if (space !== AddressSpace.Local) cx.refuseIntrinsic(call);
    const lanes = activeLanes(cx, 64);
    const rank = b.binary(Op.MbcntHi, b.high(lanes), b.binary(Op.MbcntLo, b.low(lanes), 0));
    const count = b.low(b.unary(Op.Ctpop, lanes));
    const access = packAccess({ operation, space, ordering: Ordering.Monotonic, scope: Scope.Workgroup });
    const [old] = b.when(b.eq(rank, 0), [undef(I32)], () => [
      b.append(Op.AtomicRmw, I32, [cx.get(counter), count], 4, 0, access),
    ]);
    return [b.unary(Op.ReadFirstLane, old)];
  };
}

const readRegister: Derivation = (cx, [register], { type }) => {
  const name = stringIn(register);
  if (name === 'exec' && type === I64) return [activeLanes(cx, 64)];
  if (/^exec_(lo|hi)$/.test(name) && type === I32) return [cx.b.word(activeLanes(cx, 64), name === 'exec_hi' ? 1 : 0)];
  return cx.refuse(`reading the register ${name} as ${type.text}`);
};

/** The instruction of the same name. A first operand that is an immediate goes in its 16-bit field. */
function control(name: string, signature: string, mnemonic = name.replaceAll('.', '_')): Row {
  const derive: Derivation = (cx, operands) => {
    const hasField = signature.includes('!');
    const words = operands.slice(hasField ? 1 : 0).map((operand) => cx.get(operand));
    cx.b.append(Op.Control, VOID, words, hasField ? operands[0].imm & 0xffff : 0, 0, 0, detailOf({ text: mnemonic }));
    return NO_PARTS;
  };
  return [`amdgcn.${name}`, signature, derive];
}

const [INTEGERS, FLOATS] = ['I I i32!', 'F F i32!'];

// prettier-ignore
export const waveRows = (): Row[] => [
  ['amdgcn.wave.reduce.add',  INTEGERS,     reduction(Op.Add, 0)],
  ['amdgcn.wave.reduce.sub',  INTEGERS,     reduction(Op.Sub, 0)],
  ['amdgcn.wave.reduce.xor',  INTEGERS,     reduction(Op.Xor, 0)],
  ['amdgcn.wave.reduce.and',  INTEGERS,     reduction(Op.And)],
  ['amdgcn.wave.reduce.or',   INTEGERS,     reduction(Op.Or)],
  ['amdgcn.wave.reduce.min',  INTEGERS,     reduction(Op.SMin)],
  ['amdgcn.wave.reduce.max',  INTEGERS,     reduction(Op.SMax)],
  ['amdgcn.wave.reduce.umin', INTEGERS,     reduction(Op.UMin)],
  ['amdgcn.wave.reduce.umax', INTEGERS,     reduction(Op.UMax)],
  ['amdgcn.wave.reduce.fadd', FLOATS,       reduction(Op.FAdd, -0)],
  ['amdgcn.wave.reduce.fsub', FLOATS,       reduction(Op.FSub, 0)],
  ['amdgcn.wave.reduce.fmin', FLOATS,       reduction(Op.MinNum)],
  ['amdgcn.wave.reduce.fmax', FLOATS,       reduction(Op.MaxNum)],
  ['amdgcn.ds.append',        'i32 P i1!',  counting(AtomicOperation.Add)],
  ['amdgcn.ds.consume',       'i32 P i1!',  counting(AtomicOperation.Sub)],
  ['read_register',           'I metadata', readRegister],
  ['read_volatile_register',  'I metadata', readRegister],
  // The structured graph already says which lanes run together.
  ...['entry', 'anchor', 'loop'].map((kind): Row => [`experimental.convergence.${kind}`, 'token', () => NO_PARTS]),
  control('s.nop',              'void i16!'),
  control('s.sethalt',          'void i32!'),
  control('s.incperflevel',     'void i32!'),
  control('s.decperflevel',     'void i32!'),
  control('s.ttracedata.imm',   'void i16!'),
  control('s.setreg',           'void i32! i32', 's_setreg_b32'),
  control('s.dcache.inv',       'void'),
  control('s.dcache.inv.vol',   'void'),
  control('s.dcache.wb',        'void'),
  control('s.dcache.wb.vol',    'void'),
  control('buffer.wbinvl1',     'void'),
  control('buffer.wbinvl1.vol', 'void'),
];
