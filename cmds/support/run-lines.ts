// Runs RUN lines: a pipe of llc and FileCheck in this process, and anything else in bash.
import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Call, parsePipe } from '../../lib/lit/shell.ts';
import type { Execution } from '../../pipelines/regression.ts';
import type { Command } from './command.ts';
import { fileCheck } from './filecheck.ts';
import { readBytes } from './input.ts';
import { memoryIo, MemorySink } from './io.ts';
import { gcnLlc } from './llc.ts';

const OURS = new Map<string, Command>(Object.entries({ llc: gcnLlc, 'gcn-llc': gcnLlc, FileCheck: fileCheck, filecheck: fileCheck }));

/** A signal, or a command that cannot be run, is not the failure that `not` expects. */
const NOT = `if [ "$1" = --crash ]; then shift; "$@"; [ $? -gt 128 ]; else env "$@"; s=$?; [ $s -gt 0 ] && [ $s -lt 126 ]; fi`;

export const shellWord = (word: string): string => (/^[\w/.=,-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

async function runPipe(calls: readonly Call[], cwd: string): Promise<Execution> {
  const errors = new MemorySink();
  let data: Uint8Array = new Uint8Array();
  let passed = true;
  for (const { words, negations, input, mergesErrors } of calls) {
    const io = memoryIo(input === undefined ? data : readBytes(input, memoryIo('', cwd)), cwd);
    const status = await OURS.get(words[0])?.(words.slice(1), { ...io, stderr: mergesErrors ? io.stdout : errors });
    passed &&= (status === 0) === (negations % 2 === 0);
    data = io.stdout.bytes();
  }
  return { passed, output: errors.text(), stdout: new TextDecoder().decode(data) };
}

/** `programs` become executables in `folder`. The names in `replaced` never run in-process. */
export function createExecutor(folder: string, programs: Record<string, string[]>, replaced: readonly string[]) {
  const install = (name: string, body: string): void => writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  for (const [name, words] of Object.entries(programs)) {
    install(name, `PATH=${shellWord(process.env.PATH ?? '')} exec ${words.map(shellWord).join(' ')} "$@"`);
  }
  install('not', NOT);
  const env = { PATH: folder + delimiter + process.env.PATH };
  return async (command: string, cwd: string, deadline: number): Promise<Execution> => {
    const calls = parsePipe(command);
    const isOurs = calls?.every(({ words }) => OURS.has(words[0]) && !replaced.includes(words[0]));
    // Only another process can be stopped at a deadline.
    const isTimed = deadline < Infinity;
    if (calls && isOurs && !isTimed) return runPipe(calls, cwd);
    const { execa } = await import('execa');
    const child = execa('bash', ['-o', 'pipefail', '-c', command], { cwd, env, all: true, reject: false, stdin: 'ignore', detached: isTimed });
    let timedOut = false;
    const stop = (): void => {
      timedOut = true;
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    };
    const timer = isTimed ? setTimeout(stop, deadline - Date.now()) : undefined;
    const { failed, all, stdout } = await child;
    clearTimeout(timer);
    return { passed: !failed, output: `${all}\n`, stdout, timedOut };
  };
}
