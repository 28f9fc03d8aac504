import { availableParallelism } from 'node:os';
import { lastValueFrom, tap, toArray } from 'rxjs';
import { isBad, junitOf, summaryOf, tapOf, type TestResult } from '../../../lib/lit/reports.ts';
import type { Substitution } from '../../../lib/lit/script.ts';
import { shellWord } from '../../../lib/lit/shell.ts';
import { type RegressionOptions, runTests } from '../../../pipelines/regression.ts';
import { defineCommand } from '../command.ts';
import { type FlagValues, UsageError } from '../flags.ts';
import { errorCodeOf, type Io } from '../io.ts';
import { STOP_SIGNALS, writeOutput } from '../output.ts';
import { Progress } from '../progress.ts';
import { findTests } from './discovery.ts';
import { Executor } from './executor.ts';
import { updateTests } from './update.ts';

const help = `
Usage: gcn-lit [options] FILE-OR-FOLDER...

Runs the RUN lines of test files. In them, llc and FileCheck mean gcn-llc and filecheck. See docs/testing.md.

  --suffix=.EXT           the files to find in folders (default .ll)
  --filter=REGEX          run only the paths that match
  --substitute=NAME=TEXT  replace NAME in RUN lines
  --feature=NAME          a feature for REQUIRES, UNSUPPORTED and XFAIL
  --llc=PATH              run another llc
  --filecheck=PATH        run another FileCheck
  -j N                    run N tests at a time (default: one for each core)
  --timeout=SECONDS       the time that each test may take
  --tap=FILE              write a TAP report; "-" is stdout
  --junit=FILE            write a JUnit report
  --update                rewrite generated checks from today's output
  --force                 with --update, also replace checks written by hand

Examples:
  gcn-lit fixtures
  gcn-lit --llc=llc-16 --filter=fdiv tests
  gcn-lit --update tests/uaddo.ll
`;

const text = { type: 'string' } as const;
const list = { type: 'string', isMultiple: true } as const;

const FLAGS = {
  suffix: list,
  filter: text,
  substitute: list,
  feature: list,
  llc: text,
  filecheck: text,
  jobs: { type: 'number', shortFlag: 'j' },
  timeout: { type: 'number' },
  tap: text,
  junit: text,
  update: { type: 'boolean' },
  force: { type: 'boolean' },
} as const;

type LitFlags = FlagValues<typeof FLAGS>;

const FEATURES = ['amdgpu-registered-target', 'shell'];

function substitutionOf(definition: string): Substitution {
  const at = definition.indexOf('=');
  if (at < 1) throw new UsageError(`--substitute takes NAME=TEXT, not '${definition}'`);
  return [definition.slice(0, at), definition.slice(at + 1)];
}

/** The command that runs one test as this run does. */
function repeatOf(path: string, flags: LitFlags): string {
  const names = ['substitute', 'feature', 'llc', 'filecheck', 'timeout'] as const;
  const settings = names.flatMap((name) => [flags[name] ?? []].flat().map((value) => `--${name}=${value}`));
  return ['gcn-lit', ...settings, path.replace(/^-/, './-')].map(shellWord).join(' ');
}

async function runAndReport(paths: string[], flags: LitFlags, options: RegressionOptions, io: Io): Promise<number> {
  const sink = flags.tap === '-' || flags.junit === '-' ? io.stderr : io.stdout;
  const progress = new Progress(paths.length, sink);
  const show = (result: TestResult): void => {
    const { verdict, path, log } = result;
    progress.advance(isBad(result) ? `${verdict}: ${path}\n${log}To repeat it: ${repeatOf(path, flags)}\n\n` : '');
  };
  const results = await lastValueFrom(runTests(paths, options).pipe(tap(show), toArray()));
  progress.close();
  results.sort((a, b) => (a.path < b.path ? -1 : 1));
  if (flags.tap) await writeOutput(flags.tap, tapOf(results), io);
  if (flags.junit) await writeOutput(flags.junit, junitOf(results), io);
  sink.write(summaryOf(results));
  return results.some(isBad) ? 1 : 0;
}

export const gcnLit = defineCommand({
  name: 'gcn-lit',
  help,
  flags: FLAGS,
  async run({ flags, inputs }, io) {
    const { jobs = availableParallelism(), timeout = 0 } = flags;
    if (!Number.isInteger(jobs) || jobs < 1) throw new UsageError('-j needs a whole number from 1 up');
    if (timeout < 0) throw new UsageError('--timeout cannot be negative');
    const paths = findTests(inputs, flags.suffix.length > 0 ? flags.suffix : ['.ll'], flags.filter);
    const substitutions = flags.substitute.map(substitutionOf);

    // A listener runs only on a later turn, when the executor is there.
    for (const signal of STOP_SIGNALS) {
      process.once(signal, () => {
        executor.close();
        process.kill(process.pid, signal);
      });
    }
    const executor = new Executor(new URL('gcn-lit.cjs', import.meta.url), {
      llc: flags.llc,
      FileCheck: flags.filecheck,
    });
    const { execute, scratch } = executor;
    const features = new Set([...FEATURES, ...flags.feature]);
    const options = { execute, scratch, substitutions, features, jobs, seconds: timeout || Infinity };
    try {
      if (flags.update) return await updateTests(paths, flags.force ?? false, options, io);
      return await runAndReport(paths, flags, options, io);
    } catch (error) {
      // A run whose reader has gone did not pass.
      if (errorCodeOf(error) === 'EPIPE') return 1;
      throw error;
    } finally {
      executor.close();
    }
  },
});
