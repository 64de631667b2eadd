// `strut/module` as a package exports it, for editors, `tsc` and a module's own unit tests.
import { copyFileSync } from 'node:fs';
import { build } from 'esbuild';

const SOURCE = 'src/engine/custom-gates/api';

export async function bundleModuleApi(): Promise<void> {
  await build({
    entryPoints: [`${SOURCE}/index.ts`],
    outfile: 'dist/module.mjs',
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    logLevel: 'warning',
  });
  // It imports nothing and only declares, so the build needs no compiler.
  copyFileSync(`${SOURCE}/types.ts`, 'dist/module.d.mts');
}
