// Streams to and from JSON Lines, for programs that keep them or talk to the commands.
import type { Observable, OperatorFunction } from 'rxjs';
import { pull } from '../lib/stages/parse.ts';
import { serialize } from '../lib/stages/serialize.ts';
import { readRecords } from '../lib/stream/json/reader.ts';
import { JSON_FORMAT } from '../lib/stream/json/writer.ts';
import type { StreamRecord } from '../lib/stream/records.ts';
import { resolveDestination } from './stages.ts';

/** Each line ends with a newline. */
export const toJsonLines = (): OperatorFunction<StreamRecord, string> => serialize(JSON_FORMAT);

/** Verifies each record. `file` is the stream's name in errors. */
export const fromJsonLines = (lines: Iterable<string>, file = '<input>'): Observable<StreamRecord> =>
  pull(() => readRecords(lines, { file, lastStage: 'allocated', resolveDestination }));
