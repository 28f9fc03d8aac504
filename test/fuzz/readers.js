// Damages IR text and streams at random. Each input must give a result or a located error.
// Usage: node test/support/bundled.js test/fuzz/readers-main.js [COUNT] [SEED]
import { readFileSync } from 'node:fs';
import { CompileError, fromJsonLines, parse, toJsonLines } from '../../pipelines/index.ts';
import { collect, linesOf } from '../support/streams.js';
import { Random } from './random.js';

const SAMPLES = ['test/ir/language.ll', 'cmds/build/warm-up.ll'].map((path) => readFileSync(path, 'utf8'));
const ODD_TOKENS = [
  '0',
  '-1',
  '99999999999999999999',
  'i0',
  '""',
  '{',
  '}',
  '(',
  ')',
  '[',
  '<',
  '"',
  '!',
  '%',
  '@',
  '#',
  '\0',
  'é',
];
const ODD_JSON = [null, true, -1, 0, 1.5, 2 ** 40, '', '%', 'void', 'i32 0', [], {}, [[]], undefined];

function damagedText(text, random) {
  const tokens = text.match(/[-\w%@!#.$]+|\s+|./gs);
  for (let edits = random.between(1, 2); edits > 0; edits--) {
    const at = random.below(tokens.length);
    if (random.chance(0.05)) tokens.length = at + 1;
    tokens[at] = random.pick(['', random.pick(tokens), random.pick(tokens), random.pick(ODD_TOKENS)]);
  }
  return tokens.join('');
}

function damagedStream(lines, random) {
  const index = random.below(lines.length);
  if (random.chance(0.15)) return lines.with(index, damagedText(lines[index], random));
  const record = JSON.parse(lines[index]);
  const placesIn = (json) =>
    Object.keys(json).flatMap((key) => [
      [json, key],
      ...(json[key] && typeof json[key] === 'object' ? placesIn(json[key]) : []),
    ]);
  const places = placesIn(record);
  const [owner, key] = random.pick(places);
  const [donor, donorKey] = random.pick(random.chance(0.7) ? places.filter((place) => place[1] === key) : places);
  owner[key] = random.chance(0.6) ? structuredClone(donor[donorKey]) : random.pick(ODD_JSON);
  return lines.with(index, JSON.stringify(record));
}

/** Gives the inputs that were mishandled. What is accepted must also be written. */
export async function fuzzReaders(count, seed) {
  const random = new Random(seed);
  const streams = await Promise.all(SAMPLES.map((text) => linesOf(parse(text))));
  const failures = [];
  for (let i = 0; i < 2 * count; i++) {
    const input = i < count ? damagedText(random.pick(SAMPLES), random) : damagedStream(random.pick(streams), random);
    try {
      await collect((i < count ? parse(input) : fromJsonLines(input)).pipe(toJsonLines()));
    } catch (error) {
      const isLocated =
        error instanceof CompileError && error.line > 0 && !/Cannot read|is not a function/.test(error.message);
      if (!isLocated) failures.push({ input, error });
    }
  }
  return failures;
}
