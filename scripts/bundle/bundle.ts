// Splits a program into chunks at each `await import()`, and compiles every chunk ahead of time.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build, transform } from 'esbuild';

/** Writes `dist/NAME.js` and its chunks, from `src/NAME.ts`. */
export async function bundle(name: string): Promise<void> {
  const outdir = `dist/chunks/${name}`;
  const { outputFiles } = await build({
    entryPoints: [`src/${name}.ts`],
    outdir,
    write: false,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    alias: { bindings: './scripts/bundle/addon.cjs' },
    external: ['*.node'],
    define: { BUNDLE_DIR: '__dirname', 'import.meta.dirname': '__dirname' },
    logLevel: 'warning',
  });
  mkdirSync(outdir, { recursive: true });
  await Promise.all(outputFiles.map(async ({ path, text }) => writeChunk(path, await asFunction(text))));
  const starter = readFileSync(join(import.meta.dirname, 'start.cjs'), 'utf8').replace('{{name}}', name);
  writeFileSync(`dist/${name}.js`, `#!/usr/bin/env node\n${starter}`, { mode: 0o755 });
}

/** esbuild splits only ES modules, and V8's cache serves only scripts. */
async function asFunction(esm: string): Promise<string> {
  const { code } = await transform(esm, {
    format: 'cjs',
    target: 'node20',
    supported: { 'dynamic-import': false },
    // Names stay and lines are short, so that a stack can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 160,
  });
  return `(function (module, require, __dirname) {'use strict';\n${code}})`;
}

function writeChunk(path: string, source: string): void {
  // Left to itself, V8 compiles a function when it is first called. A cache is valid only under the usual flags.
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename: basename(path) });
  setFlagsFromString('--lazy');
  writeFileSync(path, source);
  writeFileSync(`${path}.${process.version}.cache`, script.createCachedData());
}
