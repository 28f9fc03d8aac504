// An or of masked and shifted bytes from at most two words is one `Perm`.
import { Op } from '../../../ir/ops.ts';
import { I32 } from '../../../ir/types.ts';
import type { Value } from '../../../ir/values.ts';
import type { LegalBuilder } from '../index.ts';
import { isField } from './match.ts';

/** In a selector, 0 to 3 name the bytes of the second operand, and 4 to 7 those of the first. */
const ZERO_BYTE = 12;

interface Byte {
  readonly word: Value;
  readonly index: number;
}

const byteAt = (word: number, index: number): number => (word >>> (8 * index)) & 255;

function movesBytes(value: Value): boolean {
  const { op, args } = value;
  if (op === Op.Perm) return args[2].op === Op.Constant;
  if (op === Op.Ubfe) return isField(value, op) && ((args[1].imm | args[2].imm) & 7) === 0;
  if ((op !== Op.And && op !== Op.Shl && op !== Op.LShr) || args[1].op !== Op.Constant) return false;
  const { imm } = args[1];
  return op === Op.And ? Math.imul(imm & 0x01010101, 255) === imm : (imm & 7) === 0;
}

/** Where a byte comes from, or nothing if it is cleared on the way. Known bits need not show that. */
function trace(word: Value, index: number, depth: number): Byte | undefined {
  if (index < 0 || index > 3) return undefined;
  if (depth === 0 || !movesBytes(word)) return { word, index };
  const { op, args } = word;
  if (op === Op.Perm) {
    const choice = byteAt(args[2].imm, index);
    if (choice === ZERO_BYTE) return undefined;
    return choice < 8 ? trace(args[choice < 4 ? 1 : 0], choice & 3, depth - 1) : { word, index };
  }
  if (op === Op.And) return byteAt(args[1].imm, index) ? trace(args[0], index, depth - 1) : undefined;
  if (op === Op.Ubfe && 8 * index >= (args[2].imm & 31)) return undefined;
  const distance = (args[1].imm & 31) >> 3;
  return trace(args[0], op === Op.Shl ? index - distance : index + distance, depth - 1);
}

const byteOf = (b: LegalBuilder, word: Value, index: number): Byte | undefined =>
  byteAt(b.known.zeros(word), index) === 255 ? undefined : trace(word, index, 2);

/** Selection joins one shift or mask with an or, so this pays only where both operands have one. */
export function formPermute(b: LegalBuilder, x: Value, y: Value): Value | undefined {
  if (!movesBytes(x) || !movesBytes(y) || !b.has(Op.Perm, I32)) return undefined;
  const words: Value[] = [];
  let selector = 0;
  for (let index = 0; index < 4; index++) {
    const inX = byteOf(b, x, index);
    const inY = byteOf(b, y, index);
    if (inX && inY) return undefined;
    let choice = ZERO_BYTE;
    const byte = inX ?? inY;
    if (byte) {
      if (byte.word.id < 0) return undefined;
      if (!words.includes(byte.word)) words.push(byte.word);
      choice = 4 * words.indexOf(byte.word) + byte.index;
    }
    selector |= choice << (8 * index);
  }
  if (words.length === 0 || words.length > 2) return undefined;
  if (selector === 0x03020100) return words[0];
  if (selector === 0x05040100) return b.binary(Op.PackHalves, words[0], words[1]);
  return b.ternary(Op.Perm, words[words.length - 1], words[0], selector);
}
