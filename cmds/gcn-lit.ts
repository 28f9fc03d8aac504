import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { nanoid } from 'nanoid';
import { lastValueFrom, tap, toArray } from 'rxjs';
import { isBad, junitOf, summaryOf, tapOf, type TestResult } from '../lib/lit/reports.ts';
import { runTests } from '../pipelines/regression.ts';
import { defineCommand, main } from './support/command.ts';
import { UsageError } from './support/flags.ts';
import { writeOutput } from './support/output.ts';
import { Progress } from './support/progress.ts';
import { createExecutor, shellWord } from './support/run-lines.ts';
import { updateTest } from './support/update-test.ts';

const help = `
Usage: gcn-lit [options] FILE-OR-FOLDER...

Runs the RUN lines of test files. In them, llc and FileCheck mean gcn-llc and filecheck.

  --suffix=.EXT           the files to find in folders (default .ll)
  --filter=REGEX          run only the paths that match
  --substitute=NAME=TEXT  replace NAME in RUN lines
  --feature=NAME          a feature for REQUIRES, UNSUPPORTED and XFAIL
  --llc=PATH, --filecheck=PATH   use other tools
  -j N, --timeout=SECONDS        tests at a time, and the time for each
  --update, --force              rewrite generated checks from today's output; forced, any checks
  --tap=FILE, --junit=FILE       write a report
`;

const COMMANDS = ['ll-parse', 'll-legalize', 'gcn-isel', 'gcn-ra', 'gcn-emit', 'gcn-llc', 'gcn-print', 'gcn-mc', 'gcn-run', 'filecheck'];
const text = { type: 'string' } as const;
const list = { type: 'string', isMultiple: true } as const;

const ours = (name: string): string[] => [process.execPath, fileURLToPath(new URL(`${name}.cjs`, import.meta.url))];
const toolAt = (path: string | undefined, name: string): string[] => (path ? [path.includes('/') ? resolve(path) : path] : ours(name));

function testsIn(folder: string, suffixes: readonly string[]): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === 'Inputs' ? [] : testsIn(path, suffixes);
    return suffixes.some((suffix) => path.endsWith(suffix)) ? [path] : [];
  });
}

function substitutionOf(definition: string): [string, string] {
  const at = definition.indexOf('=');
  if (at < 1) throw new UsageError(`--substitute takes NAME=TEXT, not '${definition}'`);
  return [definition.slice(0, at), definition.slice(at + 1)];
}

main(
  defineCommand({
    name: 'gcn-lit',
    help,
    flags: { suffix: list, update: { type: 'boolean' }, force: { type: 'boolean' }, filter: text, substitute: list, feature: list, llc: text, filecheck: text, jobs: { type: 'number', shortFlag: 'j' }, timeout: { type: 'number' }, tap: text, junit: text },
    async run({ flags, inputs }, io) {
      const missing = inputs.find((path) => !existsSync(path));
      if (missing !== undefined) throw new UsageError(`${missing} does not exist`);
      const suffixes = flags.suffix.length > 0 ? flags.suffix : ['.ll'];
      const paths = inputs
        .flatMap((path) => (statSync(path).isDirectory() ? testsIn(path, suffixes) : [path]))
        .filter((path) => new RegExp(flags.filter ?? '').test(path));
      if (paths.length === 0) throw new UsageError('no test was found');
      const substitutions = flags.substitute.map(substitutionOf);

      const scratch = join(tmpdir(), `gcn-lit-${nanoid()}`);
      mkdirSync(scratch, { mode: 0o700 });
      process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));
      const programs = { ...Object.fromEntries(COMMANDS.map((name) => [name, ours(name)])), llc: toolAt(flags.llc, 'gcn-llc'), FileCheck: toolAt(flags.filecheck, 'filecheck') };
      const replaced = [...(flags.llc ? ['llc'] : []), ...(flags.filecheck ? ['FileCheck'] : [])];
      const options = {
          execute: createExecutor(scratch, programs, replaced),
          scratch,
          substitutions,
          jobs: Math.max(flags.jobs ?? availableParallelism(), 1),
          seconds: flags.timeout || Infinity,
          features: new Set(['amdgpu-registered-target', 'shell', ...flags.feature]),
        };
if (flags.update) {
for (const path of paths) await updateTest(path, flags.force ?? false, options, io);
return 0;
}
      const again = ['gcn-lit', ...process.argv.slice(2).filter((word) => !inputs.includes(word))];
      const failureOf = ({ verdict, path, log }: TestResult): string =>
        `${verdict}: ${path}\n${log}To repeat it: ${[...again, path].map(shellWord).join(' ')}\n\n`;
      const progress = new Progress(paths.length, io.stderr);
      const results = await lastValueFrom(
        runTests(paths, options).pipe(tap((result) => progress.advance(isBad(result) ? failureOf(result) : '')), toArray()),
      );
      progress.close();
      results.sort((a, b) => (a.path < b.path ? -1 : 1));
      if (flags.tap) await writeOutput(flags.tap, tapOf(results), io);
      if (flags.junit) await writeOutput(flags.junit, junitOf(results), io);
      io.stderr.write(summaryOf(results));
      return results.some(isBad) ? 1 : 0;
    },
  }),
);
