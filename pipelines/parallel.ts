// One module's functions on several threads. Every thread indexes the text for itself and sends back finished code,
// which the main thread puts in stream order, so the output never depends on the threads.
import { lastValueFrom, type Observable, tap } from 'rxjs';
import type { Global } from '../lib/ir/module.ts';
import { streamOrder } from '../lib/ir/references.ts';
import { inGroups } from '../lib/stages/groups.ts';
import { needsCode } from '../lib/stages/legalize.ts';
import { closeWriter, functionEmitter, openWriter } from '../lib/stages/machine.ts';
import { parse } from '../lib/stages/parse.ts';
import { perModule } from '../lib/stages/stage.ts';
import type { Emitted } from '../lib/stream/backend.ts';
import { within } from '../lib/stream/errors.ts';
import type { ModuleRecord } from '../lib/stream/records.ts';
import { compile, type Compiled, type CompileOptions } from './compile.ts';
import { allocate } from './stages.ts';
import { Claims, Crew, type Threads } from './threads.ts';

export interface ModuleJob {
  readonly kind: 'module';
  readonly text: string;
  readonly options: CompileOptions;
  readonly claims: SharedArrayBuffer;
}

/** No definition is shorter than this, which bounds the number of functions before the text is read. */
const SHORTEST_DEFINITION = 'define i1@f(){}'.length;

/** One thread's part: the module's record, then the code of each function that it could claim. */
export function compileShare(job: ModuleJob, isMain: boolean): Observable<ModuleRecord | Emitted> {
  const { text, options } = job;
  const claims = new Claims(job.claims);
  let isNeeded: ((global: Global) => boolean) | undefined;
  return parse(text, {
    ...options,
    // No thread is left to do a long function alone at the end.
    longestFirst: true,
    // A function that needs no code is still checked, by the main thread.
    wants: (global, index, module) => ((isNeeded ??= needsCode(module))(global) ? claims.take(index) : isMain),
  }).pipe(
    allocate(options),
    inGroups(options),
    perModule<ModuleRecord | Emitted>((header) => {
      const emit = functionEmitter(header, options);
      return {
        module: header,
        function: (record) => ('machine' in record ? emit(record.machine) : undefined),
        end: () => undefined,
      };
    }),
  );
}

/** `options` must be plain data. The workers call `compileShare`. */
export async function compileInParallel(text: string, options: CompileOptions, threads: Threads): Promise<Compiled> {
  const job: ModuleJob = {
    kind: 'module',
    text,
    options,
    claims: new SharedArrayBuffer(Math.ceil(text.length / SHORTEST_DEFINITION)),
  };
  const crew = new Crew<Emitted | 'failed'>();
  try {
    await crew.start(threads, job);
    return await collect(job, crew);
  } catch {
    // One thread finds the first error, whichever thread met one first.
    crew.stop();
    return await compile(text, options);
  } finally {
    crew.stop();
  }
}

async function collect(job: ModuleJob, crew: Crew<Emitted | 'failed'>): Promise<Compiled> {
  const code = new Map<string, Emitted>();
  const headers: ModuleRecord[] = [];
  const keep = (item: ModuleRecord | Emitted | 'failed'): void => {
    if (item === 'failed') throw new Error('a worker failed');
    if ('record' in item && item.destination?.target.isR600) throw new Error('inlining needs every function');
    if ('record' in item) headers.push(item);
    else code.set(item.name, item);
  };
  await lastValueFrom(compileShare(job, true).pipe(tap(keep)));
  const [header] = headers;
  const needed = streamOrder(header.module).filter(needsCode(header.module));
  while (code.size < needed.length) (await crew.receive()).forEach(keep);

  const writer = openWriter(header, job.options);
  const ordered = needed.flatMap(({ name }) => code.get(name) ?? []);
  const start = within(header.source, () => writer.begin() + ordered.map((each) => writer.add(each)).join(''));
  const { data, figures = [] } = await closeWriter(writer, header);
  return { output: typeof data === 'string' ? start + data : data, functions: figures };
}
