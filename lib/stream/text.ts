import { hoistExpressions } from '../ir/printer/hoist.ts';
import { printFunction, printModuleHead } from '../ir/printer/index.ts';
import { targetFor } from '../target/resolve.ts';
import { destinationOf, type FunctionRecord, type ModuleRecord } from './records.ts';

/** A stream as readable text. Up to `simplified` it is LLVM IR; printing may turn old constants into instructions. */
export const TEXT_FORMAT = {
  module: ({ stage, module, destination }: ModuleRecord): string =>
    `; ${stage}${destination ? ` for ${destination.target.name}` : ''}\n${printModuleHead(module)}`,

  function(record: FunctionRecord, header: ModuleRecord): string {
    if ('func' in record) {
      hoistExpressions(record.func);
      return `${printFunction(record.func, record.stage === 'legal')}\n`;
    }
    const { backend, target } = destinationOf(header);
    return `${backend.print(record.machine, targetFor(target, record.machine.global))}\n`;
  },

  end: '',
};
