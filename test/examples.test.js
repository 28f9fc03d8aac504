// Runs the manual's fenced `sh` and `js` examples as a user would, in a folder that has the package and the fixtures.
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { execa } from 'execa';
import t from 'tap';

const PAGES = ['README.md', 'docs/library.md'];
/** The library's page takes IR text as given. */
const PRELUDE = `const text = (await import('node:fs')).readFileSync('fixtures/saxpy.ll', 'utf8');`;

t.setTimeout(120_000);
const cwd = t.testdir();
cpSync('fixtures', join(cwd, 'fixtures'), { recursive: true });
mkdirSync(join(cwd, 'bin'));
for (const [name, path] of Object.entries(JSON.parse(readFileSync('package.json', 'utf8')).bin)) {
  symlinkSync(resolve(path), join(cwd, 'bin', name));
}
const env = { PATH: join(cwd, 'bin') + delimiter + process.env.PATH, NODE_OPTIONS: '' };

for (const page of PAGES) {
  for (const [, language, code] of readFileSync(page, 'utf8').matchAll(/^```(sh|js)\n(.*?)^```/gms)) {
    const command = language === 'sh' ? ['bash', ['-euo', 'pipefail']] : ['node', ['--input-type=module']];
    const input = language === 'sh' ? code : PRELUDE + code;
    const { exitCode, stdout, stderr } = await execa(...command, { cwd, env, input, reject: false });
    t.same({ exitCode, stderr }, { exitCode: 0, stderr: '' }, `${page}: ${code.split('\n')[0]}`);
    t.not(stdout, '', 'it prints something');
  }
}
