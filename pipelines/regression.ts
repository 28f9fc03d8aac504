// A regression run: test files in, a result for each out.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { from, mergeMap, type Observable } from 'rxjs';
import type { TestResult, Verdict } from '../lib/lit/reports.ts';
import { parseScript, substitute } from '../lib/lit/script.ts';
import { decodeText } from '../lib/stream/encoding.ts';
import { formatError, locate } from '../lib/stream/errors.ts';
import { Source } from '../lib/stream/source.ts';

export interface Execution {
  readonly passed: boolean;
  readonly output: string;
  readonly stdout: string;
  readonly timedOut?: boolean;
}

export interface RegressionOptions {
  /** `deadline` is a time as `Date.now` gives it, or Infinity. */
  execute(command: string, cwd: string, deadline: number): Promise<Execution>;
  /** Each test gets a folder in this one. */
  readonly scratch: string;
  readonly jobs: number;
  readonly seconds: number;
  readonly features: ReadonlySet<string>;
  readonly substitutions: readonly (readonly [string, string])[];
}

async function runTest(path: string, options: RegressionOptions): Promise<TestResult> {
  const result = (verdict: Verdict, log = ''): TestResult => ({ path, verdict, log });
  const folder = mkdtempSync(join(options.scratch, 'test-'));
  const file = resolve(path);
  const paths = new Map(Object.entries({ '%s': file, '%S': dirname(file), '%p': dirname(file), '%t': join(folder, 'tmp'), '%T': folder }));
  const deadline = Date.now() + options.seconds * 1000;
  try {
    const script = parseScript(decodeText(readFileSync(file), path), options.features);
    if (!script.isSupported) return result('UNSUPPORTED');
    for (const run of script.runs) {
      const command = substitute(run.command, options.substitutions, paths);
      const { passed, output, timedOut } = await options.execute(command, folder, deadline);
      const log = `${path}:${run.line}: ${command}\n${output}`;
      if (timedOut) return result('TIMEOUT', log);
      if (!passed) return result(script.isExpectedToFail ? 'XFAIL' : 'FAIL', log);
    }
    return result(script.isExpectedToFail ? 'XPASS' : 'PASS');
  } catch (error) {
    return result('UNRESOLVED', formatError(locate(error, new Source(path)), path));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export const runTests = (paths: readonly string[], options: RegressionOptions): Observable<TestResult> =>
  from(paths).pipe(mergeMap((path) => runTest(path, options), options.jobs));
