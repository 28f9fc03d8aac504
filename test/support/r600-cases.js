// LLVM's R600 test files, each with the processor that it is compiled for.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SHARED } from './corpus.js';

const FOLDER = join(SHARED, 'llvm-tests/codegen');

export const r600Cases = () =>
  readFileSync(join(FOLDER, 'cases.tsv'), 'utf8')
    .split('\n')
    .map((line) => line.split('\t'))
    .filter(([, generation]) => generation === 'r600')
    .map(([name, , mcpu]) => ({ name, mcpu, path: join(FOLDER, name) }));
