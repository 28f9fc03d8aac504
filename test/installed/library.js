// Uses the installed library, and prints the kernel's assembly.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { compile, CompileError, filecheck, parse, run } from 'llgcn';
import { Observable } from 'rxjs';

const text = readFileSync('kernel.ll', 'utf8');
const { output } = await compile(text, { mcpu: 'tonga' });
// prettier-ignore
const args = [{ type: 'f32', buffer: [1, 2] }, { type: 'i32', value: 2 }];

assert.ok(parse(text) instanceof Observable, "the stages run on the project's own rxjs");
assert.ok(filecheck('CHECK: s_endpgm', output).passed);
assert.deepEqual((await run(output, { grid: [2], workgroup: [2], args })).buffers, { 0: [6, 4] });
await assert.rejects(compile('define'), CompileError);
process.stdout.write(output);
