// The first stage. It makes a record only when the one before has been dealt with.
import { Observable } from 'rxjs';
import type { Global, Module } from '../ir/module.ts';
import { parseModule } from '../ir/parser/index.ts';
import { printFunction } from '../ir/printer/index.ts';
import { isAlwaysInline } from '../ir/references.ts';
import { verifyFunction } from '../ir/verify/index.ts';
import { within } from '../stream/errors.ts';
import { type Instruments, PassLoop } from '../stream/pass-loop.ts';
import { END, type StreamRecord } from '../stream/records.ts';
import { Source } from '../stream/source.ts';

export interface ParseOptions extends Instruments {
  /** The input's name in messages. */
  readonly file?: string;
  /** For a consumer that works asynchronously: the next record waits for this. */
  ready?(): Promise<unknown>;
  /** Not in stream order, but still after all that must be inlined. */
  readonly longestFirst?: boolean;
  /** Asked just before each function is parsed. Those that it declines get no record. */
  wants?(global: Global, index: number, module: Module): boolean;
}

/** IR text as `parsed` records. */
export const parse = (text: string, options: ParseOptions = {}): Observable<StreamRecord> =>
  pull(() => parsedRecords(text, options), options.ready);

/** Synchronous unless there is a `ready`. Unsubscribing stops it before the next item. */
export function pull<Item>(items: () => Iterable<Item>, ready?: () => Promise<unknown>): Observable<Item> {
  return new Observable((subscriber) => {
    const drain = async (): Promise<void> => {
      for (const item of items()) {
        subscriber.next(item);
        if (ready) await ready();
        if (subscriber.closed) return;
      }
      subscriber.complete();
    };
    drain().catch((error: unknown) => subscriber.error(error));
  });
}

export function* parsedRecords(text: string, options: ParseOptions): Generator<StreamRecord> {
  const source = new Source(options.file ?? '<input>', text);
  const { module, functions, parseBody, excerptOf } = within(source, () => parseModule(text));
  yield { record: 'module', stage: 'parsed', module, source, excerptOf, options: {} };
  const urgency = (global: Global): number => (isAlwaysInline(global) ? text.length : excerptOf(global).text.length);
  const order = options.longestFirst ? functions.toSorted((a, b) => urgency(b) - urgency(a)) : functions;
  for (const [index, global] of order.entries()) {
    const isWanted = options.wants?.(global, index, module) ?? true;
    if (!isWanted && !isAlwaysInline(global)) continue;
    const loop = new PassLoop(global, options);
    const func = within(source, () => {
      const body = loop.step('parse', () => parseBody(global), printFunction);
      return loop.step('verify', () => (verifyFunction(body), body), printFunction);
    });
    if (isWanted) yield { record: 'function', stage: 'parsed', name: global.name, func, excerpt: excerptOf(global) };
    else module.inlinable.set(global, func);
  }
  yield END;
}
