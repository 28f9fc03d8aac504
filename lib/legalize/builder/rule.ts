import { OP_TRAITS } from '../../ir/op-table.ts';
import type { Op } from '../../ir/ops.ts';
import type { Value } from '../../ir/values.ts';
import type { LegalBuilder } from './index.ts';

/** Gives a value to stand for `node`, an instruction that is not in any block yet, or nothing if it has none. */
export type Rule = (b: LegalBuilder, node: Value) => Value | undefined;

export type Rules = readonly (readonly [Rule, ...Op[]])[];

/** Indexed by `Op`. */
export function ruleTable(...families: Rules[]): readonly (Rule | undefined)[] {
  const table = new Array<Rule | undefined>(OP_TRAITS.length).fill(undefined);
  for (const [rule, ...ops] of families.flat()) for (const op of ops) table[op] = rule;
  return table;
}
