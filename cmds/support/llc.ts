// gcn-llc, apart from its entry point, so that other programs can run it in-process.
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Worker } from 'node:worker_threads';
import type { Figures } from '../../lib/stream/backend.ts';
import type { CompileOptions } from '../../pipelines/compile.ts';
import { compileInParallel } from '../../pipelines/parallel.ts';
import { emit, passNames, resolveDestination } from '../../pipelines/stages.ts';
import type { Threads } from '../../pipelines/threads.ts';
import { compileBatch, outputNameOf } from './batch.ts';
import { defineCommand, singleInput } from './command.ts';
import { UsageError } from './flags.ts';
import { inputName, isStandard } from './input.ts';
import { instrumentsOf } from './instruments.ts';
import type { Io } from './io.ts';
import { openOutput, writeOutput } from './output.ts';
import { processorList } from './processors.ts';
import { openSource, recordsOf, writeCode } from './records.ts';
import { helpOf, STAGE_FLAGS } from './stage.ts';
import { STATS_FLAGS, STATS_HELP, statsOf } from './stats.ts';
import { targetOptionsOf } from './target-flags.ts';

/** What the launcher provides. */
declare global {
  interface ImportMeta {
    usableCores?(): number;
    /** It starts one at once if the input is large. */
    readonly earlyWorker?: Worker;
  }
}

/** Each thread must start and warm up, and saves less than the one before: two pay from 192 KiB, four from 768. */
const threadsThatPay = (bytes: number): number => Math.floor(Math.sqrt(bytes / (48 * 1024)));

const FLAGS = {
  ...STAGE_FLAGS,
  ...STATS_FLAGS,
  filetype: { type: 'string', choices: ['asm', 'obj', 'hsaco', 'null'] },
  outDir: { type: 'string' },
  jobs: { type: 'number', shortFlag: 'j' },
  // Flags of llc that change nothing here.
  optimize: { type: 'string', shortFlag: 'O', choices: ['0', '1', '2', '3'] },
  asmVerbose: { type: 'boolean' },
  globalIsel: { type: 'boolean' },
  opaquePointers: { type: 'boolean' },
  relocationModel: { type: 'string', choices: ['pic', 'static'] },
} as const;

export const gcnLlc = defineCommand({
  name: 'gcn-llc',
  help: helpOf({
    name: 'gcn-llc',
    summary:
      'Compiles LLVM IR to AMD GPU code, taking the flags of llc. Like llc, it writes f.s for f.ll, and stdout for stdin.',
    options: `  --filetype=TYPE         asm (default), obj, hsaco (ready to load) or null
${STATS_HELP}, on stderr
  --out-dir=DIR           compile many files, each to DIR/NAME.s
  -j N                    use N threads (default: as many as pay off)`,
    examples: [
      'gcn-llc --mcpu=tonga kernel.ll -o -',
      'gcn-llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=hsaco kernel.ll',
      'gcn-llc --mcpu=gfx900 --out-dir build *.ll',
    ],
  }),
  flags: FLAGS,
  async run({ flags, inputs }, io) {
    if (flags.mcpu === 'help') return void io.stdout.write(processorList());
    if (flags.jobs !== undefined && !(Number.isInteger(flags.jobs) && flags.jobs >= 1))
      throw new UsageError('-j needs a whole number from 1 up');
    const { report, ...instruments } = instrumentsOf(flags, passNames, io);
    const filetype = flags.filetype === 'null' ? 'asm' : flags.filetype;
    const options: CompileOptions = { ...instruments, ...targetOptionsOf(flags), filetype };
    // What passes print or measure is gathered on one thread.
    const jobs = instruments.afterPass ? 1 : flags.jobs;
    let status = 0;
    if (flags.outDir !== undefined) {
      if (flags.output !== undefined || flags.stats || flags.filetype === 'null')
        throw new UsageError('--out-dir excludes -o, --stats and --filetype=null');
      const bytes = inputs
        .map((path) => resolve(io.cwd, path))
        .reduce((sum, path) => sum + (existsSync(path) ? statSync(path).size : 0), 0);
      status = await compileBatch(
        inputs,
        flags.outDir,
        options,
        threadsFor(bytes, () => inputs.length, jobs),
        io,
      );
    } else {
      if (inputs.length > 1) throw new UsageError('to compile several files, name a folder with --out-dir');
      const path = singleInput(inputs);
      const destination = flags.output ?? (isStandard(path) ? '-' : outputNameOf(path, options));
      const figures = await compileOne(
        path,
        flags.filetype === 'null' ? (await import('node:os')).devNull : destination,
        { ...options, file: inputName(path) },
        jobs,
        io,
      );
      if (flags.stats) io.stderr.write(await statsOf(figures, flags.stats));
    }
    report();
    return status;
  },
});

/** `countItems` gives the number of files or functions to share. */
function threadsFor(bytes: number, countItems: () => number, jobs: number | undefined): Threads {
  const { earlyWorker: early, usableCores, url } = import.meta;
  const wanted = jobs ?? threadsThatPay(bytes);
  const threads = wanted < 2 ? 1 : Math.min(wanted, countItems(), jobs ?? usableCores?.() ?? 1);
  // With no job it ends, and leaves its core to the engine.
  if (threads < 2) early?.postMessage(undefined);
  return { workers: threads - 1, script: new URL('gcn-llc.cjs', url), early };
}

async function compileOne(
  path: string | undefined,
  destination: string,
  options: CompileOptions & { file: string },
  jobs: number | undefined,
  io: Io,
): Promise<readonly Figures[]> {
  const output = openOutput(destination, io, [path]);
  const input = openSource(path, io);
  if ('text' in input) {
    const threads = threadsFor(input.text.length, () => input.text.match(/^define /gm)?.length ?? 0, jobs);
    if (threads.workers > 0) {
      const compiled = await compileInParallel(input.text, options, threads);
      await writeOutput(destination, compiled.output, io);
      return compiled.functions;
    }
  }
  return writeCode(
    recordsOf(input, { ...options, lastStage: 'allocated', resolveDestination }).pipe(emit(options)),
    output,
  );
}
