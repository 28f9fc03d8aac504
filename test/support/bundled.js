// Runs a script after bundling it, which makes long runs several times faster than loading sources through tsx.
// Usage: node test/support/bundled.js SCRIPT [ARGUMENTS]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const [script] = process.argv.splice(2, 1);
const folder = mkdtempSync(join(tmpdir(), 'llgcn-'));
const outfile = join(folder, 'bundle.mjs');
process.on('exit', () => rmSync(folder, { recursive: true }));
const banner = {
  js: `import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);`,
};
await build({
  entryPoints: [script],
  outfile,
  banner,
  bundle: true,
  platform: 'node',
  format: 'esm',
  sourcemap: true,
  logLevel: 'error',
});
process.setSourceMapsEnabled(true);
await import(pathToFileURL(outfile));
