// The sets that `execution.js` runs: their files, processors, and the recipes for their launches.
import { readdirSync, readFileSync } from 'node:fs';
import { GCN_LAYOUT } from '../../lib/ir/layout.ts';
import { parseModule } from '../../lib/ir/parser/index.ts';
import { TypeKind, VOID } from '../../lib/ir/types.ts';
import { SHARED } from '../support/corpus.js';
import { GENERATIONS } from '../support/run.js';

const THREE_GENERATIONS = ['tonga', 'gfx900', 'gfx1100'];

const filesIn = (folder) => () =>
  readdirSync(`${SHARED}/${folder}`)
    .filter((name) => name.endsWith('.ll'))
    .map((name) => `${SHARED}/${folder}/${name}`);

/** From pairs of fills, for the values and for the buffers. */
const recipes = (shape, ...pairs) =>
  pairs.map((pair) => pair.split(' ')).map(([values, data]) => ({ ...shape, values, data }));

const ALONE = { workgroup: [1], bytes: 4096 };
const WAVE = { workgroup: [40], bytes: 8192 };
const TILE = { workgroup: [8, 8], bytes: 65536 };

/** A kernel for each function, which loads each argument from a buffer of its own. */
function withCallers(text) {
  const callers = parseModule(text)
    .functions.filter(({ linkage }) => linkage !== 'internal' && linkage !== 'private')
    .map(({ name, type }) => {
      const at = (pointer, of) => `${pointer}.at = getelementptr ${of.text}, ptr addrspace(1) ${pointer}, i32 %id`;
      const before = [];
      const after = [];
      const args = type.fields.map((field, index) => {
        const [buffer, value] = [`%p${index}`, `%a${index}`];
        if (field.kind !== TypeKind.Pointer)
          before.push(at(buffer, field), `${value} = load ${field.text}, ptr addrspace(1) ${buffer}.at`);
        else {
          before.push(
            `${value} = alloca [2 x double], align 16, addrspace(5)`,
            `store [2 x double] zeroinitializer, ptr addrspace(5) ${value}`,
          );
          after.push(`${buffer}.at = getelementptr [2 x double], ptr addrspace(1) ${buffer}, i32 %id`);
          after.push(
            `call void @llvm.memcpy.p1.p5.i32(ptr addrspace(1) ${buffer}.at, ptr addrspace(5) ${value}, i32 16, i1 false)`,
          );
        }
        return `${field.text} ${value}`;
      });
      const result = type.element;
      if (result !== VOID)
        after.push(
          at('%out', result),
          `store ${result.text} %result, ptr addrspace(1) %out.at, align ${GCN_LAYOUT.alignmentOf(result)}`,
        );
      const parameters = ['%out', ...args.map((_, index) => `%p${index}`)].map(
        (buffer) => `ptr addrspace(1) ${buffer}`,
      );
      const call = `${result === VOID ? '' : '%result = '}call ${result.text} @${name}(${args.join(', ')})`;
      const body = ['%id = call i32 @llvm.amdgcn.workitem.id.x()', ...before, call, ...after, 'ret void'];
      return `define amdgpu_kernel void @run${name}(${parameters.join(', ')}) {\n${body.join('\n')}\n}`;
    });
  const declarations = [
    'declare i32 @llvm.amdgcn.workitem.id.x()',
    'declare void @llvm.memcpy.p1.p5.i32(ptr addrspace(1), ptr addrspace(5), i32, i1)',
  ];
  return [text, ...callers, ...declarations].join('\n');
}

/** The address that a launch gives byte 61440 of its first buffer. */
const PROBES = 3 * 2 ** 32 - 256 + 61440;

/**
 * A hash that matches no digest leaves no trace, so the words that are tested for equality, or that pick a bit of a
 * bitmap, are also added up in the first buffer.
 */
function withProbes(text) {
  let count = 0;
  return text.replace(/^ +%\w+ = (?:icmp (?:eq|ne) i32|shl (?:nuw )?i32 1,) (%\w+).*$/gm, (line, word) => {
    const address = `inttoptr (i64 ${PROBES + 4 * (count++ % 512)} to ptr addrspace(1))`;
    return `${line}\n  %probe${count} = atomicrmw add ptr addrspace(1) ${address}, i32 ${word} monotonic`;
  });
}

/** LLVM's tests keep values alive by storing them to `undef`; this gives those accesses somewhere to go. */
function withSinks(text) {
  const spaces = new Set();
  const sunk = text.replace(/^.*\b(load|store|atomicrmw|getelementptr)\b.*$/gm, (line) =>
    line.replace(/(addrspace\(([134])\)\*?) (undef|poison|null)(?=\s*(,\s*(align|!|i\d+ )|;|$))/, (_, type, space) => {
      spaces.add(space);
      return `${type} @sink${space}`;
    }),
  );
  const sinks = [...spaces].map(
    (space) =>
      `@sink${space} = internal addrspace(${space}) global [512 x i8] ${space === '3' ? 'undef' : 'zeroinitializer'}, align 256`,
  );
  return [sunk, ...sinks].join('\n');
}

function upstreamFiles() {
  const rows = readFileSync(`${SHARED}/llvm-tests/codegen/cases.tsv`, 'utf8').trim().split('\n').slice(1);
  const files = rows
    .map((row) => row.split('\t'))
    .filter(([, generation]) => generation.startsWith('gfx'))
    .map(([file]) => file);
  return [...new Set(files)].map((file) => `${SHARED}/llvm-tests/codegen/${file}`);
}

/**
 * `wanted` launches are compared for each kernel. `mustWork`: a launch counts only if it changes a buffer.
 * `storesUndef`: the simulator's report of a store from a register never written is no fault.
 */
export const CORPORA = {
  darktable: {
    files: filesIn('real/darktable'),
    processors: THREE_GENERATIONS,
    recipes: [
      ...recipes(
        TILE,
        'eights plain',
        'sizes plain',
        'sizes plain',
        'plain plain',
        'ones plain',
        'eights small',
        'eights zeros',
      ),
      ...recipes(TILE, 'ones eights', 'ones sizes', 'eights ended', 'sizes ended'),
      ...recipes({ ...TILE, workgroup: [16] }, 'eights plain', 'sizes plain'),
      ...recipes(
        { ...TILE, bytes: 2 ** 20 },
        'eights plain',
        ...Array(12).fill('sizes plain'),
        ...Array(12).fill('sizes small'),
      ),
    ],
    wanted: 2,
    mustWork: true,
  },
  reference: {
    files: filesIn('reference'),
    processors: [...GENERATIONS, 'verde', 'fiji'],
    recipes: [...recipes(WAVE, 'edges edges'), ...recipes(ALONE, ...Array(40).fill('edges edges'), 'plain plain')],
    wanted: 24,
    mustWork: true,
  },
  ocml: {
    files: filesIn('real/ocml'),
    prepare: withCallers,
    processors: THREE_GENERATIONS,
    recipes: [...recipes(WAVE, 'edges edges', 'small small', 'plain plain'), ...recipes(ALONE, 'plain plain')],
    wanted: 2,
    mustWork: true,
  },
  hashcat: {
    files: filesIn('real/hashcat'),
    prepare: withProbes,
    processors: THREE_GENERATIONS,
    recipes: recipes({ workgroup: [4], bytes: 2 ** 17 }, ...Array(12).fill('ones sparse'), 'ones ones', 'ones small'),
    wanted: 2,
    stepLimit: 3_000_000,
  },
  upstream: {
    files: upstreamFiles,
    prepare: withSinks,
    optionsFor: (text) => (/^; *RUN:.*amdhsa/m.test(text) ? { mtriple: 'amdgcn-amd-amdhsa' } : {}),
    storesUndef: true,
    processors: THREE_GENERATIONS,
    recipes: [
      ...recipes(ALONE, 'edges edges'),
      ...recipes(WAVE, 'edges edges', 'plain plain'),
      ...recipes(ALONE, 'plain plain', 'small small', 'zeros zeros'),
      ...recipes({ workgroup: [1], bytes: 2 ** 20 }, 'plain plain'),
    ],
    wanted: 2,
    stepLimit: 20_000,
  },
};
