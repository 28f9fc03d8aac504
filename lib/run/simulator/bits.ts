// Bit operations that the scalar and the vector unit share. Values are int32.

export function bitCount(value: number): number {
  const pairs = value - ((value >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function reverseBits(value: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 32; bit++) reversed = (reversed << 1) | ((value >>> bit) & 1);
  return reversed;
}

/** These three give -1 when they find no such bit. */
export const firstOneFromTop = (value: number): number => (value ? Math.clz32(value) : -1);
export const firstOneFromBottom = (value: number): number => (value ? 31 - Math.clz32(value & -value) : -1);
export const firstUnlikeSign = (value: number): number => firstOneFromTop(value ^ (value >> 31));

export const signExtend = (value: number, width: number): number => (value << (32 - width)) >> (32 - width);

export const bitMask = (width: number, offset: number): number => ((1 << width) - 1) << offset;

export const unsignedField = (value: number, offset: number, width: number): number =>
  width >= 32 ? value >>> offset : (value >>> offset) & ((1 << width) - 1);

export const signedField = (value: number, offset: number, width: number): number =>
  width === 0 ? 0 : signExtend(value >> offset, Math.min(width, 32));

/** The double product is within 2^11 of the exact one, so taking the exact low word off it leaves no doubt. */
const highWord = (product: number, low: number): number => Math.round((product - (low >>> 0)) / 2 ** 32) | 0;

export const mulHighUnsigned = (a: number, b: number): number => highWord((a >>> 0) * (b >>> 0), Math.imul(a, b));
export const mulHighSigned = (a: number, b: number): number => highWord(a * b, Math.imul(a, b));

export const joinWords = (low: number, high: number): bigint => (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
export const wordOf = (value: bigint, word: number): number => Number(BigInt.asIntN(32, word ? value >> 32n : value));

export const hex = (word: number): string => `0x${(word >>> 0).toString(16)}`;
