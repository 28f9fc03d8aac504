// Loads, stores and atomics. Arguments come from the constant cache, other loads from fetches; global memory is
// written a word at a time through a random access target; LDS is reached from ALU clauses.
import { AtomicOperation, atomicOperationOf, narrowBytesOf, orderingOf, spaceOf } from '../../ir/access.ts';
import { Flag } from '../../ir/flags.ts';
import { Op } from '../../ir/ops.ts';
import { AddressSpace } from '../../ir/types.ts';
import type { Value } from '../../ir/values.ts';
import { type Opcode, OPCODES, Trait } from '../isa/opcodes.ts';
import { Buffer } from '../isa/program.ts';
import { isCayman } from '../isa/stack.ts';
import { CACHED_WORDS, immediate, isNumber, Kind, Mode, Source, temp } from '../mir/function.ts';
import { MAX_FETCH_OFFSET } from '../mir/json.ts';
import type { Buffers } from './buffers.ts';
import { bitOffsetOf, loadPrivate, narrowMaskOf, storePrivate } from './frame.ts';
import { isSame, type Selector, wordCount, ZERO } from './selector.ts';

const O = OPCODES;
const QUEUE = new Source(Kind.Queue, 0);

/** An address as a base and a constant that a fetch can add. */
function splitAddress(s: Selector, address: Value): { base: Source; offset: number } {
  const displacement = address.op === Op.Add && address.args[1].op === Op.Constant ? address.args[1].imm : -1;
  return displacement >= 0 && displacement < MAX_FETCH_OFFSET / 2
    ? { base: s.word(address.args[0]), offset: displacement }
    : { base: s.word(address), offset: 0 };
}

function loadArgument(s: Selector, load: Value, address: number): Source[] {
  const words = Array.from({ length: wordCount(load) }, (_, i) => new Source(Kind.Argument, (address >> 2) + i));
  const bytes = narrowBytesOf(load);
  return bytes ? [s.alu(O.BFE_UINT, words[0], 8 * (address & 3), 8 * bytes)] : words;
}

function fetch(s: Selector, load: Value, buffer: Buffer): Source[] {
  const { base, offset } = splitAddress(s, load.args[0]);
  const isOrdered = load.flags & Flag.Volatile || orderingOf(load);
  const modes = isOrdered ? Mode.Ordered : load.flags & Flag.Invariant ? Mode.Invariant : 0;
  const narrow = [O.VTX_READ_32, O.VTX_READ_8, O.VTX_READ_16][narrowBytesOf(load)];
  const words: Source[] = [];
  for (let left = wordCount(load); left > 0; left = wordCount(load) - words.length) {
    const count = left >= 4 ? 4 : Math.min(left, 2);
    const defs = Array.from({ length: count }, () => s.newTemp());
    const distance = offset + 4 * words.length;
    const address = s.inRegister(s.alu(O.ADD_INT, base, distance & ~MAX_FETCH_OFFSET));
    const instruction = s.emit(
      count === 4 ? O.VTX_READ_128 : count === 2 ? O.VTX_READ_64 : narrow,
      defs,
      [address],
      modes,
    );
    instruction.buffer = buffer;
    instruction.offset = distance & MAX_FETCH_OFFSET;
    words.push(...defs.map(temp));
    if (count > 1) s.fetched.set(defs[0], defs.map(temp));
  }
  return words;
}

function lds(s: Selector, opcode: Opcode, sources: Source[]): Source {
  s.emit(opcode, [], sources);
  return opcode.traits & Trait.Queues ? s.copy(QUEUE, Mode.Follows) : ZERO;
}

export function selectLoad(s: Selector, load: Value, buffers: Buffers): readonly Source[] {
  const space = spaceOf(load);
  const address = s.word(load.args[0]);
  if (space === AddressSpace.Private) return loadPrivate(s, load);
  if (space === AddressSpace.Local) {
    const opcode = [O.LDS_READ_RET, O.LDS_UBYTE_READ_RET, O.LDS_USHORT_READ_RET][narrowBytesOf(load)];
    return Array.from({ length: wordCount(load) }, (_, i) => lds(s, opcode, [s.alu(O.ADD_INT, address, 4 * i)]));
  }
  const buffer = buffers.of(load) ?? s.refuse('a constant pointer that may or may not lead to a constant variable');
  const isCached =
    buffer === Buffer.Arguments && isNumber(address) && (address.value >>> 2) + wordCount(load) <= CACHED_WORDS;
  return isCached ? loadArgument(s, load, address.value) : fetch(s, load, buffer);
}

/** The address of an access, in words. Writes near one pointer share its shift. */
function wordIndex(s: Selector, { args: [address] }: Value, words: number): Source {
  const { base, offset } = splitAddress(s, address);
  const isShared = offset % 4 === 0 && (base.kind === Kind.Argument || address.flags & Flag.NoUnsignedWrap);
  return s.alu(O.ADD_INT, s.alu(O.LSHR, isShared ? base : s.word(address), 2), words + (isShared ? offset / 4 : 0));
}

/** A vector that was just fetched is already in one register. */
function write(s: Selector, opcode: Opcode, index: Source, data: readonly Source[]): void {
  const fetched = data[0].kind === Kind.Temp ? s.fetched.get(data[0].value) : undefined;
  const isInPlace = fetched && data.length <= fetched.length && data.every((word, i) => isSame(word, fetched[i]));
  s.emit(opcode, [], [s.copy(index), ...(isInPlace ? data : data.map((word) => s.copy(word)))]);
}

function storeGlobal(s: Selector, store: Value, words: readonly Source[]): void {
  if (narrowBytesOf(store)) {
    const shift = bitOffsetOf(s, store, s.word(store.args[0]));
    const mask = narrowMaskOf(store);
    const bits = s.alu(O.LSHL, s.alu(O.AND_INT, words[0], mask), shift);
    return write(s, O.MSKOR, wordIndex(s, store, 0), [bits, ZERO, ZERO, s.alu(O.LSHL, immediate(mask), shift)]);
  }
  const opcode = isCayman(s.target) ? O.STORE_DWORD : O.STORE_RAW;
  for (let i = 0; i < words.length; i += 4) write(s, opcode, wordIndex(s, store, i), words.slice(i, i + 4));
}

export function selectStore(s: Selector, store: Value): void {
  const space = spaceOf(store);
  const words = s.words(store.args[1]);
  if (space === AddressSpace.Private) return storePrivate(s, store, words);
  if (space !== AddressSpace.Local) return storeGlobal(s, store, words);
  const opcode = [O.LDS_WRITE, O.LDS_BYTE_WRITE, O.LDS_SHORT_WRITE][narrowBytesOf(store)];
  words.forEach((word, i) => lds(s, opcode, [s.alu(O.ADD_INT, s.word(store.args[0]), 4 * i), word]));
}

type Atomic = readonly [lds: Opcode, ldsWithResult: Opcode, global: Opcode];

// prettier-ignore
const ATOMICS: Partial<Record<AtomicOperation, Atomic>> = {
  [AtomicOperation.Xchg]:     [O.LDS_WRITE,    O.LDS_WRXCHG_RET,   O.STORE_RAW],
  [AtomicOperation.Add]:      [O.LDS_ADD,      O.LDS_ADD_RET,      O.ATOMIC_ADD],
  [AtomicOperation.Sub]:      [O.LDS_SUB,      O.LDS_SUB_RET,      O.ATOMIC_SUB],
  [AtomicOperation.And]:      [O.LDS_AND,      O.LDS_AND_RET,      O.ATOMIC_AND],
  [AtomicOperation.Or]:       [O.LDS_OR,       O.LDS_OR_RET,       O.ATOMIC_OR],
  [AtomicOperation.Xor]:      [O.LDS_XOR,      O.LDS_XOR_RET,      O.ATOMIC_XOR],
  [AtomicOperation.Max]:      [O.LDS_MAX_INT,  O.LDS_MAX_INT_RET,  O.ATOMIC_MAX_INT],
  [AtomicOperation.Min]:      [O.LDS_MIN_INT,  O.LDS_MIN_INT_RET,  O.ATOMIC_MIN_INT],
  [AtomicOperation.UMax]:     [O.LDS_MAX_UINT, O.LDS_MAX_UINT_RET, O.ATOMIC_MAX_UINT],
  [AtomicOperation.UMin]:     [O.LDS_MIN_UINT, O.LDS_MIN_UINT_RET, O.ATOMIC_MIN_UINT],
  [AtomicOperation.UIncWrap]: [O.LDS_INC,      O.LDS_INC_RET,      O.ATOMIC_INC_UINT],
  [AtomicOperation.UDecWrap]: [O.LDS_DEC,      O.LDS_DEC_RET,      O.ATOMIC_DEC_UINT],
};

const COMPARE_EXCHANGE: Atomic = [O.LDS_CMPST, O.LDS_CMPST_RET, O.ATOMIC_CMPXCHG_INT];

/** A global atomic returns its old value through a buffer that llc's ABI does not have. */
export function selectAtomic(s: Selector, atomic: Value, isUsed: boolean): Source[] {
  const opcodes = atomic.op === Op.CmpXchg ? COMPARE_EXCHANGE : ATOMICS[atomicOperationOf(atomic)];
  if (!opcodes || wordCount(atomic) > 1) s.refuse('a 64-bit atomic operation');
  const sources = atomic.args.map((arg) => s.word(arg));
  if (spaceOf(atomic) === AddressSpace.Local) return [lds(s, opcodes[isUsed ? 1 : 0], sources)];
  if (isUsed) s.refuse('an atomic operation on global memory that needs the old value');
  if (opcodes[2] === O.STORE_RAW) storeGlobal(s, atomic, [sources[1]]);
  // The value to compare with is in W, or on Cayman in Z.
  else if (atomic.op === Op.CmpXchg)
    write(s, opcodes[2], wordIndex(s, atomic, 0), [sources[2], ZERO, sources[1], sources[1]]);
  else write(s, opcodes[2], wordIndex(s, atomic, 0), [sources[1]]);
  return [];
}
