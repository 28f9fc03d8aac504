// Builds dist/. With names, as in `npm run build -- gcn-llc`, it builds only those commands, or `library`.
// Each file is written under another name and then renamed, so commands can run during a build.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildLibrary } from './library.js';
import { leanMeow } from './lean-meow.js';
import { pageAssets } from './page.js';
import { TUNINGS } from './tunings.js';
import { WARM_UPS } from './warm-ups.js';

process.chdir(fileURLToPath(new URL('../..', import.meta.url)));

function replaceFile(path, contents, mode) {
  mkdirSync(dirname(path), { recursive: true });
  const temporary = `${path}.${process.pid}`;
  writeFileSync(temporary, contents, { mode });
  renameSync(temporary, path);
}

const COMPILERS = ['ll-parse', 'll-legalize', 'gcn-isel', 'gcn-ra', 'gcn-emit', 'gcn-llc', 'gcn-print', 'gcn-lit'];

/** A bundle is one function, which the launcher calls. What a command imports dynamically is set up only on demand. */
async function bundleCommand(name) {
  const { outputFiles } = await build({
    entryPoints: [`cmds/${name}.ts`],
    bundle: true,
    write: false,
    platform: 'node',
    format: 'cjs',
    target: 'node20',
    plugins: [leanMeow],
    // Packages can be tree-shaken only in their ES modules.
    mainFields: ['module', 'main'],
    alias: { rxjs: './node_modules/rxjs/dist/esm/index.js' },
    define: { 'import.meta': 'importMeta' },
    supported: { 'dynamic-import': false },
    banner: { js: "(function (require, importMeta) {'use strict'; const module = {};" },
    footer: { js: '})' },
    // Less to read at each start. A debugging build keeps the names, for profiles and stacks.
    minify: !process.env.LLGCN_DEBUG,
    lineLimit: 200,
    legalComments: 'none',
    logLevel: 'error',
  });
  // esbuild escapes strings and names, but leaves regular expressions and comments as they are.
  const code = outputFiles[0].text.replace(
    /[^\0-~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  const tunings = JSON.stringify(COMPILERS.includes(name) ? TUNINGS : {});
  const hash = createHash('sha256')
    .update(code + tunings)
    .digest('hex')
    .slice(0, 16);
  replaceFile(`dist/bundles/${name}.js`, `// ${hash}\n${code}`);
  const launcher = readFileSync('cmds/build/launcher.cjs', 'utf8');
  replaceFile(`dist/bin/${name}.cjs`, launcher.replace('TUNINGS = {}', `TUNINGS = ${tunings}`), 0o755);
  mkdirSync('dist/cache', { recursive: true });
  const caches = readdirSync('dist/cache').filter((file) => file.startsWith(`${name}.`));
  for (const file of caches) if (!file.includes(hash)) rmSync(join('dist/cache', file), { force: true });
  return { name, isNew: !caches.some((file) => file.includes(`${hash}.${process.version}`)) };
}

/** V8 compiles a function when it is first called, so the cache is made by doing typical work. */
function warmUp(name) {
  for (const { args, from } of WARM_UPS[name] ?? []) {
    const run = (command, list, options) => spawnSync(process.execPath, [`dist/bin/${command}.cjs`, ...list], options);
    const input = from && run(from[0], from.slice(1)).stdout;
    // A small file that is named runs without the engine flags, and so has a cache of its own.
    for (const LLGCN_EXTEND_CACHE of from ? ['tuned'] : ['plain', 'tuned']) {
      const { status, stderr } = run(name, args, { input, env: { ...process.env, LLGCN_EXTEND_CACHE } });
      if (status !== 0) console.warn(`${name} failed while its code cache was made:\n${String(stderr).slice(0, 400)}`);
    }
  }
}

const wanted = process.argv.slice(2);
const commands = readdirSync('cmds')
  .flatMap((file) => (file.endsWith('.ts') ? [basename(file, '.ts')] : []))
  .filter((name) => wanted.length === 0 || wanted.includes(name));
const library = wanted.length === 0 || wanted.includes('library') ? buildLibrary() : undefined;
if (commands.includes('gcn-print')) replaceFile('dist/bundles/page.json', await pageAssets());
const results = await Promise.allSettled(commands.map(bundleCommand));
const built = results.flatMap((result) =>
  result.status === 'fulfilled' && result.value.isNew ? [result.value.name] : [],
);
for (const name of Object.keys(WARM_UPS)) if (built.includes(name)) warmUp(name);
if (results.some(({ status }) => status === 'rejected')) process.exitCode = 1;
await library;
