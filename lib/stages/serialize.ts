import type { OperatorFunction } from 'rxjs';
import type { FunctionRecord, ModuleRecord, StreamRecord } from '../stream/records.ts';
import { perModule } from './stage.ts';

/** `JSON_FORMAT` or `TEXT_FORMAT`. */
export interface Format {
  module(header: ModuleRecord): string;
  function(record: FunctionRecord, header: ModuleRecord): string;
  readonly end: string;
}

export const serialize = (format: Format): OperatorFunction<StreamRecord, string> =>
  perModule((header) => ({
    module: format.module(header),
    function: (record) => format.function(record, header),
    end: () => format.end,
  }));
