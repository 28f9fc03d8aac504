import type { Value } from './values.ts';

/** The bits of a scalar constant of any width, as an unsigned number. */
export function bitsOfConstant(value: Value): bigint {
  const words = [value.imm, value.aux, ...(value.detail?.words ?? [])];
  return words.reduceRight((high, word) => (high << 32n) | BigInt(word >>> 0), 0n);
}
