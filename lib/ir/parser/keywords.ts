// The words that fill function bodies, in a hash table that the lexer probes without making a string.
import { Flag } from '../flags.ts';
import { OP_NAMES } from '../op-table.ts';
import { Op } from '../ops.ts';
import { FLAG_WORDS, FLOAT_PREDICATES, INT_PREDICATES, wordsOf } from '../spelling.ts';
import { BF16, DOUBLE_DOUBLE, F128, F16, F32, F64, F80, I1, I16, I32, I64, I8 } from '../types.ts';
import { LABEL, METADATA, TOKEN, type Type, VOID } from '../types.ts';

export class Keyword {
  /** The instruction that it starts. */
  op: Op | undefined = undefined;
  type: Type | undefined = undefined;
  flags = 0;
  intPredicate = -1;
  floatPredicate = -1;

  constructor(
    readonly text: string,
    readonly hash: number,
    /** Another keyword in the same bucket. */
    readonly next: Keyword | undefined,
  ) {}
}

export const NO_KEYWORD = new Keyword('', 0, undefined);

export const HASH_FACTOR = 33;
export const HASH_MASK = 0xffffff;
export const BUCKET_MASK = 1023;
export const BUCKETS = new Array<Keyword | undefined>(BUCKET_MASK + 1).fill(undefined);

function keyword(text: string): Keyword {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (hash * HASH_FACTOR + text.charCodeAt(i)) & HASH_MASK;
  const first = BUCKETS[hash & BUCKET_MASK];
  for (let entry = first; entry; entry = entry.next) if (entry.text === text) return entry;
  return (BUCKETS[hash & BUCKET_MASK] = new Keyword(text, hash, first));
}

const FOREIGN_INSTRUCTIONS = `
  invoke resume landingpad va_arg indirectbr callbr catchswitch catchpad catchret cleanuppad cleanupret`;

// Written as literals, which the engine interns, so that comparing one with another is comparing two pointers.
// prettier-ignore
const COMMON_WORDS = [
  'align', 'addrspace', 'ptr', 'to', 'x', 'label', 'poison', 'undef', 'zeroinitializer', 'null', 'true', 'false',
  'splat', 'noundef', 'tbaa', 'fpmath', 'dbg',
];

const NOT_IN_TEXT = Flag.NonTemporal | Flag.Invariant | Flag.KeepDenormals;

for (const word of COMMON_WORDS) keyword(word);
for (let op = Op.Ret; op <= Op.Call; op++) keyword(OP_NAMES[op]).op = op;
for (const word of wordsOf(FOREIGN_INSTRUCTIONS)) keyword(word).op = Op.Foreign;
keyword('ptrtoaddr').op = Op.PtrToInt;
for (const type of [
  VOID,
  I1,
  I8,
  I16,
  I32,
  I64,
  F16,
  BF16,
  F32,
  F64,
  F80,
  F128,
  DOUBLE_DOUBLE,
  LABEL,
  METADATA,
  TOKEN,
]) {
  keyword(type.text).type = type;
}
for (const [word, bits] of FLAG_WORDS) keyword(word).flags = bits & ~NOT_IN_TEXT;
keyword('nusw').flags = Flag.NoSignedWrap;
INT_PREDICATES.forEach((word, predicate) => (keyword(word).intPredicate = predicate));
FLOAT_PREDICATES.forEach((word, predicate) => (keyword(word).floatPredicate = predicate));
