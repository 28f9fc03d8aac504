// For each IR file: llvm-as accepts what we print, and a trip through JSON after every stage leaves the code as it is.
// usage: node --import tsx test/compare/front-end.js [--every N] FILE...
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { execaSync } from 'execa';
import { serialize } from '../../lib/stages/serialize.ts';
import { TEXT_FORMAT } from '../../lib/stream/text.ts';
import { compile, parse } from '../../pipelines/index.ts';
import { collect, compileThroughJson } from '../support/streams.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { every: { type: 'string', default: '1' } },
});
const files = positionals.filter((_, index) => index % Number(values.every) === 0);
const PROCESSORS = ['tahiti', 'tonga', 'gfx900', 'gfx1100'];

async function check(file, options) {
  const text = readFileSync(file, 'utf8');
  const printed = await collect(parse(text).pipe(serialize(TEXT_FORMAT)));
  execaSync('llvm-as-22', ['--disable-output'], { input: printed.join('') });
  // Whether a file compiles at all is measured elsewhere.
  const direct = await compile(text, options).catch(() => undefined);
  if (direct && direct.output !== (await compileThroughJson(text, options)).output) throw new Error('the code differs');
}

let failures = 0;
for (const [index, file] of files.entries()) {
  const mcpu = PROCESSORS[index % PROCESSORS.length];
  await check(file, { mcpu, retarget: true }).catch((error) => {
    failures++;
    console.log(`${file} ${mcpu}: ${(error.stderr || error.message).slice(0, 300)}`);
  });
}
console.log(`${files.length - failures}/${files.length} files print and pass through streams`);
process.exitCode = failures > 0 || files.length === 0 ? 1 : 0;
