// `gcn-llc --out-dir`: many files, shared among threads. Only the main thread writes, so that it can clean up.
import { mkdirSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { Module } from '../../lib/ir/module.ts';
import { formatError } from '../../lib/stream/errors.ts';
import { type CompileOptions, gather } from '../../pipelines/compile.ts';
import { emit, resolveDestination } from '../../pipelines/stages.ts';
import { Claims, Crew, type Threads } from '../../pipelines/threads.ts';
import { UsageError } from './flags.ts';
import { fileError, isStandard } from './input.ts';
import { type Io, memoryIo, usesColor } from './io.ts';
import { writeOutput } from './output.ts';
import { Progress } from './progress.ts';
import { openSource, recordsOf } from './records.ts';

export interface BatchJob {
  readonly kind: 'batch';
  readonly paths: readonly string[];
  readonly cwd: string;
  readonly options: CompileOptions;
  readonly color: boolean;
  readonly claims: SharedArrayBuffer;
}

/** `report` is an error as it is to be shown. */
export type BatchResult = { index: number; output: string | Uint8Array } | { index: number; report: string };

const WRITE_INTERVAL_MILLISECONDS = 50;

const EXTENSIONS = { asm: '.s', obj: '.o', hsaco: '.hsaco' };

/** Like llc, it drops only an extension that IR has. */
export function outputNameOf(path: string, { filetype = 'asm' }: CompileOptions): string {
  return path.replace(/\.(ll|bc|jsonl)$/, '') + EXTENSIONS[filetype];
}

/** One thread's part of the batch. */
export async function* compileFiles(job: BatchJob): AsyncGenerator<BatchResult> {
  const claims = new Claims(job.claims);
  const io = memoryIo('', job.cwd);
  for (const [index, file] of job.paths.entries()) {
    if (!claims.take(index)) continue;
    try {
      const records = recordsOf(openSource(file, io), {
        ...job.options,
        file,
        lastStage: 'allocated',
        resolveDestination,
      });
      yield { index, output: (await gather(records.pipe(emit(job.options)))).output };
    } catch (error) {
      yield { index, report: formatError(error, file, job.color) };
    }
  }
}

function outputPaths(paths: readonly string[], folder: string, options: CompileOptions): string[] {
  if (paths.length === 0 || paths.some(isStandard)) throw new UsageError('--out-dir needs the names of files');
  const writers = new Map<string, string>();
  return paths.map((path) => {
    const output = join(folder, outputNameOf(parse(path).base, options));
    if (writers.has(output)) throw new UsageError(`${writers.get(output)} and ${path} would both write ${output}`);
    writers.set(output, path);
    return output;
  });
}

/** Gives the exit status. A file that fails is reported, and the others are still written. */
export async function compileBatch(
  paths: readonly string[],
  folder: string,
  options: CompileOptions,
  threads: Threads,
  io: Io,
): Promise<number> {
  const outputs = outputPaths(paths, folder, options);
  // A fault in the flags is reported once, not for each file.
  resolveDestination(options, new Module());
  try {
    mkdirSync(resolve(io.cwd, folder), { recursive: true });
  } catch (error) {
    throw fileError(folder, 'make this folder', error);
  }
  const color = usesColor(io.stderr, io);
  const job: BatchJob = {
    kind: 'batch',
    paths,
    cwd: io.cwd,
    options,
    color,
    claims: new SharedArrayBuffer(paths.length),
  };
  const progress = new Progress(paths.length, io.stderr);
  let status = 0;
  const finish = async (result: BatchResult): Promise<void> => {
    const { index } = result;
    const explain = (error: unknown): string => formatError(error, outputs[index], color);
    const report =
      'report' in result
        ? result.report
        : await writeOutput(outputs[index], result.output, io, [paths[index]]).catch(explain);
    if (report) status = 1;
    progress.advance(report ?? '');
  };

  const crew = new Crew<BatchResult>();
  try {
    await crew.start(threads, job);
    // Files that are written together share the cost of holding off signals.
    let ready: BatchResult[] = [];
    let due = 0;
    for await (const own of compileFiles(job)) {
      ready.push(own);
      if (Date.now() < due) continue;
      await Promise.all([...ready, ...crew.drain()].map(finish));
      ready = [];
      due = Date.now() + WRITE_INTERVAL_MILLISECONDS;
    }
    await Promise.all(ready.map(finish));
    while (progress.done < paths.length) await Promise.all((await crew.receive()).map(finish));
    return status;
  } finally {
    crew.stop();
    progress.close();
  }
}
