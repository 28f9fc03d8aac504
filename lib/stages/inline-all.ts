// R600 has no calls. Where a module has functions to call, its kernels wait for the end of the stream, and then take
// in every body that they reach. The functions themselves get no code.
import type { Func } from '../ir/function.ts';
import { type Global, isEntryPoint, type Module } from '../ir/module.ts';
import { printFunction } from '../ir/printer/index.ts';
import { SIMPLIFY_PASSES } from '../legalize/passes.ts';
import { inlineCalls } from '../legalize/simplify/inline.ts';
import { type Instruments, PassLoop } from '../stream/pass-loop.ts';
import type { FunctionRecord, ModuleRecord, StreamRecord } from '../stream/records.ts';
import type { Handlers } from './stage.ts';

export const hasCallees = ({ globals }: Module): boolean =>
  [...globals.values()].some((global) => global.kind === 'function' && global.defined && !isEntryPoint(global));

export function inliningAll(
  header: ModuleRecord,
  instruments: Instruments,
  legalize: (record: FunctionRecord) => FunctionRecord | undefined,
): Handlers<StreamRecord | StreamRecord[]> {
  const bodies = new Map<Global, Func>();
  const kernels: (FunctionRecord & { func: Func })[] = [];
  const inline = { name: 'inline', run: (func: Func) => inlineCalls(func, (callee) => bodies.get(callee)) };
  return {
    module: header,
    function(record) {
      if (!('func' in record)) return record;
      if (record.excerpt) header.source.add(record.excerpt);
      if (isEntryPoint(record.func.global)) kernels.push(record);
      else bodies.set(record.func.global, record.func);
      return undefined;
    },
    end: (end) => [
      ...kernels.flatMap((record) => {
        new PassLoop(record.func.global, instruments).run(
          [inline, ...SIMPLIFY_PASSES],
          record.func,
          undefined,
          printFunction,
        );
        return legalize(record) ?? [];
      }),
      end,
    ],
  };
}
