// Private memory lives in registers, which the address register indexes. It cannot index channels, so a small frame
// takes only X of each register. A large one takes all four, and an access at a variable address reads them all.
import { narrowBytesOf } from '../../ir/access.ts';
import { alignUp } from '../../ir/layout.ts';
import { Op } from '../../ir/ops.ts';
import type { Value } from '../../ir/values.ts';
import { OPCODES } from '../isa/opcodes.ts';
import { MAX_REGISTERS } from '../isa/program.ts';
import { FIRST_FRAME_REGISTER, immediate, isNumber, Kind, Mode, Source } from '../mir/function.ts';
import { type Selector, wordCount, ZERO } from './selector.ts';

const { MOV, MOVA_INT, ADD_INT, AND_INT, XOR_INT, LSHL, LSHR, BFE_UINT, BFI_INT, CNDE_INT } = OPCODES;

const MAX_NARROW_FRAME_BYTES = 128;
const MAX_FRAME_BYTES = 16 * (MAX_REGISTERS - FIRST_FRAME_REGISTER);
const INDEXED = Mode.Relative | Mode.Follows;

/** Gives each stack slot its address. */
export function layOutFrame(s: Selector): void {
  let end = 0;
  for (const { body } of s.func.blocks) {
    for (let i = 0; i < body.length; i++) {
      const slot = body[i];
      if (slot.op !== Op.StackSlot) continue;
      const address = alignUp(end, slot.imm);
      s.set(slot, [immediate(address)]);
      s.at = slot.at;
      end = address + slot.aux;
      if (end > MAX_FRAME_BYTES) s.refuse(`private memory of more than ${MAX_FRAME_BYTES} bytes`);
    }
  }
  s.machine.frameWidth = end > MAX_NARROW_FRAME_BYTES ? 4 : 1;
  s.machine.frameRegisters = Math.ceil(end / 4 / s.machine.frameWidth);
}

/** Nothing for an address outside the frame, where an access has no meaning. */
function locationOf({ machine }: Selector, address: number): number | undefined {
  const { frameWidth, frameRegisters } = machine;
  const word = address >>> 2;
  const register = Math.floor(word / frameWidth);
  return register < frameRegisters ? 4 * (FIRST_FRAME_REGISTER + register) + (word % frameWidth) : undefined;
}

function point(s: Selector, address: Source): void {
  s.emit(MOVA_INT, [], [s.alu(LSHR, address, s.machine.frameWidth === 1 ? 2 : 4)]);
}

function readRegister(s: Selector, address: Source): Source[] {
  point(s, address);
  return Array.from({ length: s.machine.frameWidth }, (_, channel) =>
    s.copy(new Source(Kind.Frame, 4 * FIRST_FRAME_REGISTER + channel), INDEXED),
  );
}

function readWord(s: Selector, address: Source): Source {
  if (isNumber(address) || s.machine.frameRegisters === 0) {
    const location = locationOf(s, address.value);
    return location === undefined ? ZERO : s.copy(new Source(Kind.Frame, location));
  }
  const words = readRegister(s, address);
  if (words.length === 1) return words[0];
  const pair = (first: number): Source => s.alu(CNDE_INT, s.alu(AND_INT, address, 4), words[first], words[first + 1]);
  return s.alu(CNDE_INT, s.alu(AND_INT, address, 8), pair(0), pair(2));
}

function writeWord(s: Selector, address: Source, word: Source): void {
  if (isNumber(address) || s.machine.frameRegisters === 0) {
    const location = locationOf(s, address.value);
    if (location !== undefined) s.emit(MOV, [], [word], Mode.WritesFrame).offset = location;
    return;
  }
  const merged = (old: Source, channel: number): Source =>
    s.alu(CNDE_INT, s.alu(XOR_INT, s.alu(AND_INT, address, 12), 4 * channel), word, old);
  const words = s.machine.frameWidth === 1 ? [word] : readRegister(s, address).map(merged);
  point(s, address);
  words.forEach((each, channel) => {
    s.emit(MOV, [], [each], Mode.WritesFrame | INDEXED).offset = 4 * FIRST_FRAME_REGISTER + channel;
  });
}

/** The place, in bits, of a narrow access within its word. */
export function bitOffsetOf(s: Selector, access: Value, address: Source): Source {
  if (access.imm >= 4) return ZERO;
  // Shifts and fields take their amounts modulo 32.
  return isNumber(address) ? immediate(8 * (address.value & 3)) : s.alu(LSHL, address, 3);
}

export const narrowMaskOf = (access: Value): number => (1 << (8 * narrowBytesOf(access))) - 1;

export function loadPrivate(s: Selector, load: Value): Source[] {
  const address = s.word(load.args[0]);
  const words = Array.from({ length: wordCount(load) }, (_, i) => readWord(s, s.alu(ADD_INT, address, 4 * i)));
  const bytes = narrowBytesOf(load);
  return bytes ? [s.alu(BFE_UINT, words[0], bitOffsetOf(s, load, address), 8 * bytes)] : words;
}

export function storePrivate(s: Selector, store: Value, words: readonly Source[]): void {
  const address = s.word(store.args[0]);
  if (!narrowBytesOf(store)) return words.forEach((word, i) => writeWord(s, s.alu(ADD_INT, address, 4 * i), word));
  const shift = bitOffsetOf(s, store, address);
  const mask = s.alu(LSHL, narrowMaskOf(store), shift);
  writeWord(s, address, s.alu(BFI_INT, mask, s.alu(LSHL, words[0], shift), readWord(s, address)));
}
