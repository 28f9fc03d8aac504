import type { Value } from '../../../../ir/values.ts';
import type { Lowering, Parts } from '../../context.ts';

/** `operands` are the call's source values, without the callee. */
export type Derivation = (cx: Lowering, operands: readonly Value[], call: Value) => Parts;

/** A name after `llvm.`, the signatures that LLVM's releases give it (see `ir/verify/signatures.ts`), and its code. */
export type Row = readonly [name: string, signatures: string, derive: Derivation];

/** The string in an operand such as `metadata !"exec"` or `metadata !{!"exec"}`. */
export const stringIn = (metadata: Value): string => /"(.*)"/.exec(metadata.detail?.text ?? '')?.[1] ?? '';
