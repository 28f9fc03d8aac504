// Runs a pipe of our own commands on this thread, one after another, with the verdict that bash's pipefail gives.
import type { Call } from '../../../lib/lit/shell.ts';
import type { Execution } from '../../../pipelines/regression.ts';
import { type Command, reportError } from '../command.ts';
import { readBytes } from '../input.ts';
import { memoryIo, MemorySink } from '../io.ts';
import { writeOutput } from '../output.ts';
import { ABORT_STATUS, type CommandName, PROGRAMS, TEST_ENVIRONMENT } from './programs.ts';

export interface PipeJob {
  readonly calls: readonly Call[];
  readonly cwd: string;
}

const COMMANDS: Record<CommandName, () => Promise<Command>> = {
  'll-parse': async () => (await import('../parse.ts')).llParse,
  'll-legalize': async () => (await import('../legalize.ts')).llLegalize,
  'gcn-isel': async () => (await import('../isel.ts')).gcnIsel,
  'gcn-ra': async () => (await import('../ra.ts')).gcnRa,
  'gcn-emit': async () => (await import('../emit.ts')).gcnEmit,
  'gcn-llc': async () => (await import('../llc.ts')).gcnLlc,
  'gcn-print': async () => (await import('../print.ts')).gcnPrint,
  'gcn-mc': async () => (await import('../mc.ts')).gcnMc,
  'gcn-run': async () => (await import('../run.ts')).gcnRun,
  filecheck: async () => (await import('../filecheck.ts')).fileCheck,
};

const env = { ...process.env, ...TEST_ENVIRONMENT };

async function commandNamed(word: string): Promise<Command> {
  const name = PROGRAMS.get(word);
  if (!name) throw new Error(`${word} is not one of our commands`);
  return COMMANDS[name]();
}

export async function runPipe({ calls, cwd }: PipeJob, commandOf = commandNamed): Promise<Execution> {
  const stderr = new MemorySink();
  const shell = { ...memoryIo('', cwd), stderr };
  let data: Uint8Array = new Uint8Array();
  let passed = true;
  try {
    for (const { words, negations, input, output, mergesErrors } of calls) {
      const command = await commandOf(words[0]);
      const io = memoryIo(input === undefined ? data : readBytes(input, shell), cwd);
      const status = await command(words.slice(1), { ...io, env, stderr: mergesErrors ? io.stdout : stderr });
      data = io.stdout.bytes();
      if (status === ABORT_STATUS && mergesErrors) stderr.write(data);
      passed &&= status !== ABORT_STATUS && (status === 0) === (negations % 2 === 0);
      if (output === undefined) continue;
      await writeOutput(output, data, shell);
      data = new Uint8Array();
    }
  } catch (error) {
    reportError(error, 'gcn-lit', shell);
    return { passed: false, stdout: '', stderr: stderr.text() };
  }
  return { passed, stdout: new TextDecoder().decode(data), stderr: stderr.text() };
}

/** The life of a worker thread. */
export async function servePipes(): Promise<void> {
  const { parentPort } = await import('node:worker_threads');
  parentPort?.on('message', async (job: PipeJob) => parentPort.postMessage(await runPipe(job)));
}
