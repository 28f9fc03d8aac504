// Our kernels call llc-22's functions and its kernels call ours. ld.lld-22 links each pair, and the simulator must give
// the interpreter's results. Usage: node test/support/bundled.js test/compare/calls.js [PROCESSOR...]
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { readElf } from '../../lib/object/elf-reader.ts';
import { parseLaunch } from '../../lib/run/launch/launch.ts';
import { Simulator } from '../../lib/run/simulator/index.ts';
import { compile } from '../../pipelines/compile.ts';
import { referenceOf, sourceOf } from '../../pipelines/run-ir.ts';
import { launchOf, modulesOf, PROGRAMS } from '../support/call-programs.js';
import { verdictOf } from '../support/run.js';

const processors = process.argv.length > 2 ? process.argv.slice(2) : ['tonga', 'gfx900', 'gfx1030', 'gfx1100'];
const folder = mkdtempSync(join(tmpdir(), 'llgcn-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
const { callers, callees, whole } = modulesOf(PROGRAMS);

const compileHere = async (text, mcpu) => (await compile(text, { mcpu, filetype: 'obj', verify: true })).output;
const compileWithLlc = async (input, mcpu) =>
  (await execa('llc-22', [`-mcpu=${mcpu}`, '-filetype=obj'], { input, encoding: 'buffer' })).stdout;

/** llc gives a kernel that calls out of its module only as many registers as the module's own functions use. */
const withSpareRegisters = (text) => `${text}
define void @spare() {
  call void asm sideeffect "", "~{v100},~{s85}"()
  ret void
}`;

async function link(objects) {
  const files = objects.map((_, i) => join(folder, `${i}.o`));
  files.forEach((file, i) => writeFileSync(file, objects[i]));
  await execa('ld.lld-22', ['-shared', ...files, '-o', join(folder, 'linked')]);
  return readElf(readFileSync(join(folder, 'linked')));
}

/** llc's code obeys only its own hazard rules, so the runs are not strict. */
async function engineFor(...objects) {
  const simulator = new Simulator(await link(objects));
  return () => ({ run: (launch) => simulator.run(launch) });
}

let [runs, faults, faultsOfLlc] = [0, 0, 0];
for (const mcpu of processors) {
  const reference = referenceOf(sourceOf(whole, { mcpu }));
  const [ourCallers, ourCallees, theirCallers, theirCallees] = await Promise.all([
    ...[callers, callees].map((text) => compileHere(text, mcpu)),
    ...[withSpareRegisters(callers), callees].map((text) => compileWithLlc(text, mcpu)),
  ]);
  const llcAlone = await engineFor(theirCallers, theirCallees);
  const engines = {
    'calling llc': await engineFor(ourCallers, theirCallees),
    'called by llc': await engineFor(theirCallers, ourCallees),
  };
  for (const program of PROGRAMS) {
    const launch = parseLaunch(launchOf(program));
    for (const [direction, engine] of Object.entries(engines)) {
      const { kind, text, comparedBytes } = await verdictOf(reference, engine, launch);
      runs++;
      if (kind === 'same' && comparedBytes > 0) continue;
      const failsAlone = ['different', 'reported'].includes((await verdictOf(reference, llcAlone, launch)).kind);
      if (failsAlone) faultsOfLlc++;
      else faults++;
      console.log(`${mcpu} ${program.name}, ${direction}: ${failsAlone ? 'llc fails on its own too' : text}`);
    }
  }
}
console.log(`${runs - faults - faultsOfLlc} of ${runs} runs are right; in ${faultsOfLlc} more, llc fails on its own`);
process.exitCode = Number(faults > 0);
