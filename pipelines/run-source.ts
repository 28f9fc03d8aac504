// IR text as the interpreter's `Source`, at any stage up to legal IR.
import type { Func } from '../lib/ir/function.ts';
import type { Global } from '../lib/ir/module.ts';
import { parseModule } from '../lib/ir/parser/index.ts';
import { verifyFunction } from '../lib/ir/verify/index.ts';
import { LEGALIZE_PASSES, SIMPLIFY_PASSES } from '../lib/legalize/passes.ts';
import { verifyLegal } from '../lib/legalize/verify.ts';
import type { Source } from '../lib/run/interpreter/index.ts';
import { resolveTarget, targetFor, type TargetOptions } from '../lib/target/resolve.ts';
import type { Target } from '../lib/target/target.ts';

export type IrStage = 'parsed' | 'simplified' | 'legal';

export interface IrSource extends Source {
  /** The module's. */
  readonly target: Target;
}

export function sourceOf(text: string, options: TargetOptions, stage: IrStage = 'parsed'): IrSource {
  const { module, functions, parseBody } = parseModule(text);
  const target = resolveTarget(options, module);
  const targetOf = (global: Global): Target => targetFor(target, global);
  for (const global of stage === 'parsed' ? [] : functions)
    if (global.attributes.function.has('alwaysinline')) module.inlinable.set(global, parseBody(global));

  function bodyOf(global: Global): Func {
    const func = parseBody(global);
    verifyFunction(func);
    if (stage === 'parsed') return func;
    for (const pass of SIMPLIFY_PASSES) pass.run(func);
    if (stage === 'simplified') return func;
    const own = targetOf(global);
    for (const pass of LEGALIZE_PASSES) pass.run(func, own);
    verifyLegal(func, own);
    return func;
  }
  return { module, target, legal: stage === 'legal', bodyOf, targetOf };
}
