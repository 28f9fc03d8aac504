import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import { execaNode } from 'execa';

const ENTRY = 'pipelines/index.ts';

/** `import ... from 'llgcn'`. Packages stay outside the bundle, so that the stages run on the user's own rxjs. */
export async function buildLibrary() {
  for (const folder of ['dist/library', 'dist/types']) rmSync(folder, { recursive: true, force: true });
  await Promise.all([
    build({
      entryPoints: [ENTRY],
      outdir: 'dist/library',
      bundle: true,
      splitting: true,
      chunkNames: '[name]-[hash]',
      format: 'esm',
      target: 'es2023',
      packages: 'external',
      logLevel: 'error',
    }),
    execaNode('node_modules/typescript/bin/tsc', ['--project', 'cmds/build/tsconfig.declarations.json'], {
      stdio: 'inherit',
    }),
  ]);
}
