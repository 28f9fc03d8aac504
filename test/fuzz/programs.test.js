import t from 'tap';
import { GENERATIONS } from '../support/run.js';
import { check } from './check.js';
import { generate } from './generate.js';
import { printProgram } from './program.js';
import { shrink } from './shrink.js';

const PROGRAMS = 21;

t.test('generated programs give the same results from IR and from machine code', async (t) => {
  for (let seed = 0; seed < PROGRAMS; seed++) {
    const options = { mcpu: GENERATIONS[seed % GENERATIONS.length] };
    const { kind, text } = await check(generate(seed, options), options);
    t.equal(`${kind} ${text}`, 'same ', `seed ${seed} on ${options.mcpu}`);
  }
});

t.test('the shrinker keeps only what a failure needs', async (t) => {
  const options = { mcpu: 'gfx900', only: ['branches', 'loops', 'division'] };
  const divides = (program) => / [su](div|rem) /.test(printProgram(program));
  const program = [1, 2, 3, 4, 5, 6].map((seed) => generate(seed, options)).find(divides);
  const small = await shrink(
    program,
    async (candidate) => divides(candidate) && (await check(candidate, options, 'parsed')).kind === 'same',
  );
  t.ok(divides(small));
  t.ok(small.functions[0].blocks.flatMap(({ lines }) => lines).length <= 6);
});
