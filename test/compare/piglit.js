// Runs piglit's launches and checks its expected values: a test of the interpreter that owes nothing to the compiler.
// Usage: node test/support/bundled.js test/compare/piglit.js [--stage parsed|legal|machine] [--mcpu X] [--every N]
import { readFileSync } from 'node:fs';
import { answerOf } from '../../lib/run/launch/answer.ts';
import { parseLaunch } from '../../lib/run/launch/launch.ts';
import { engineAt } from '../support/run.js';
import { corpusFlags, SHARED } from '../support/corpus.js';

const flags = corpusFlags({ stage: 'parsed', mcpu: 'gfx900' });
/** What hardware lets pass, though the IR or the launch is at fault, and what no interpreter of IR can run. */
const MEANINGLESS = /rests on poison|out of bounds|inline assembly/;
const FORMATS = { f16: [10, -14], f32: [23, -126], f64: [52, -1022] };
const numberOf = (element) => Number(String(element).replace('inf', 'Infinity'));

function isClose(type, got, wanted, { tolerance = 0, ulp = 0 }) {
  if (!FORMATS[type]) return Math.abs(Number(BigInt(got) - BigInt(wanted))) <= tolerance;
  const [a, b] = [got, wanted].map(numberOf);
  const [fractionBits, leastExponent] = FORMATS[type];
  const spacing = Number.isFinite(b)
    ? 2 ** (Math.max(Math.floor(Math.log2(Math.abs(b))), leastExponent) - fractionBits)
    : 0;
  return a === b || Object.is(a, b) || Math.abs(a - b) <= tolerance + ulp * spacing;
}

function faultOf(engine, { launch, expect }) {
  const { buffers, stats } = answerOf(engine.run(parseLaunch(launch), { strict: true }));
  for (const [index, expected] of Object.entries(expect)) {
    const { type } = launch.args[index];
    const at = expected.data.findIndex(
      (wanted, i) => wanted !== null && !isClose(type, buffers[index][i], wanted, expected),
    );
    if (at >= 0 && stats.undefinedBytes) return `argument ${index} rests on poison`;
    if (at >= 0) return `argument ${index}[${at}] is ${buffers[index][at]}, not ${expected.data[at]}`;
  }
  return undefined;
}

const cases = readFileSync(`${SHARED}/real/piglit/cases.jsonl`, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const totals = { launches: 0, passed: 0, confirmed: 0, confirmedPassed: 0, meaningless: 0 };
for (const file of flags.sample([...new Set(cases.map((one) => one.file))])) {
  const making = engineAt(flags.stage, readFileSync(`${SHARED}/real/piglit/${file}`, 'utf8'), { mcpu: flags.mcpu });
  let shown = false;
  for (const one of cases.filter((other) => other.file === file)) {
    const fault = await making.then((engine) => faultOf(engine, one)).catch((error) => error.message);
    if (fault && !shown) console.log(`${file} "${one.name}"${one.confirmed ? ' (confirmed)' : ''}: ${fault}`);
    shown ||= Boolean(fault);
    totals.launches++;
    totals.meaningless += Number(Boolean(one.confirmed) && MEANINGLESS.test(fault ?? ''));
    totals.passed += Number(!fault);
    totals.confirmed += Number(Boolean(one.confirmed));
    totals.confirmedPassed += Number(Boolean(one.confirmed) && !fault);
  }
}
console.log(
  `${totals.passed} of ${totals.launches} launches pass; ${totals.confirmedPassed} of ${totals.confirmed} confirmed ones`,
);
console.log(`${totals.meaningless} confirmed launches rest on poison, overrun a buffer or need inline assembly`);
process.exitCode = Number(totals.confirmedPassed + totals.meaningless < totals.confirmed);
