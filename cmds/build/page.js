import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

/** The script and style that `gcn-print --html` puts in its page, as JSON. */
export async function pageAssets() {
  const { outputFiles } = await build({
    entryPoints: ['lib/view/client/main.ts', 'lib/view/client/page.css'],
    outdir: 'dist',
    bundle: true,
    write: false,
    minify: true,
    target: 'es2023',
    logLevel: 'error',
  });
  const [script, style] = ['.js', '.css'].map((ending) => outputFiles.find(({ path }) => path.endsWith(ending)).text);
  const notice = readFileSync('node_modules/@dagrejs/dagre/LICENSE', 'utf8');
  return JSON.stringify({ script: `/* This script includes dagre and graphlib.\n${notice}*/\n${script}`, style });
}
