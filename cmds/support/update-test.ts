import { resolve } from 'node:path';
import { parseScript, substitute } from '../../lib/lit/script.ts';
import { parsePipe } from '../../lib/lit/shell.ts';
import { isGenerated, type RunOutput, updateChecks } from '../../lib/lit/update.ts';
import { CompileError } from '../../lib/stream/errors.ts';
import type { RegressionOptions } from '../../pipelines/regression.ts';
import { readText } from './input.ts';
import type { Io } from './io.ts';
import { writeOutput } from './output.ts';
import { shellWord } from './run-lines.ts';

/** Rewrites the checks of the RUN lines that pipe llc into FileCheck. */
export async function updateTest(path: string, force: boolean, options: RegressionOptions, io: Io): Promise<void> {
  const text = readText(path, io);
  if (!force && !isGenerated(text)) throw new CompileError('its checks were written by hand; --force replaces them', path);
  const runs: RunOutput[] = [];
  for (const { command, line } of parseScript(text, options.features).runs) {
    const [llc, check] = parsePipe(substitute(command, options.substitutions, new Map([['%s', resolve(path)]]))) ?? [];
    if (!/^(gcn-)?llc$/.test(llc?.words[0]) || llc.negations || !/^filecheck$/i.test(check?.words[0])) continue;
    const compile = llc.words.map(shellWord).join(' ') + (llc.input ? ` < ${shellWord(llc.input)}` : '');
    const { passed, output, stdout } = await options.execute(compile, options.scratch, Infinity);
    if (!passed) throw new CompileError(`the compiler failed, so nothing was changed:\n${output}`, path, line);
    const named = [...check.words.join(' ').matchAll(/-check-prefix(?:es)?[= ]([\w,-]+)/g)];
    runs.push({ prefixes: named.length > 0 ? named.flatMap((match) => match[1].split(',')) : ['CHECK'], assembly: stdout });
  }
  if (runs.length === 0) throw new CompileError('no RUN line pipes llc into FileCheck', path);
  await writeOutput(path, updateChecks(text, runs), io);
}
