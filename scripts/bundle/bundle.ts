// Splits a program into chunks at each `await import()`.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, type Plugin, transform } from 'esbuild';

/** better-sqlite3 13 finds its addon relative to `__dirname`, which bundling changes. This gives it the package's folder. */
const addon13: Plugin = {
  name: 'addon-13',
  setup({ onLoad }) {
    const folder = "path.dirname(require.resolve('better-sqlite3-13'))";
    onLoad({ filter: /better-sqlite3-13[/\\]lib[/\\]binding\.js$/ }, ({ path }) => ({
      contents: `let folder;${readFileSync(path, 'utf8').replaceAll('__dirname', `(folder ??= ${folder})`)}`,
    }));
  },
};

/** Writes `dist/NAME.js` and its chunks, from `src/bin/NAME.ts`. Returns the source files that they include. */
export async function bundle(name: string): Promise<string[]> {
  const outdir = `dist/chunks/${name}`;
  const { outputFiles, metafile } = await build({
    entryPoints: [`src/bin/${name}.ts`],
    outdir,
    write: false,
    metafile: true,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    alias: { bindings: './scripts/bundle/addon-12.cjs' },
    plugins: [addon13],
    inject: ['./scripts/bundle/clock.js'],
    define: { BUNDLE_DIR: '__dirname', 'import.meta.dirname': '__dirname' },
    logLevel: 'warning',
  });
  mkdirSync(outdir, { recursive: true });
  for (const { path, text } of outputFiles) {
    const { entryPoint = '' } = metafile.outputs[`${outdir}/${basename(path)}`] ?? {};
    writeFileSync(path, await toScript(text, metafile.inputs[entryPoint]?.format === 'cjs'));
  }
  const starter = readFileSync(join(import.meta.dirname, 'start.cjs'), 'utf8').replace('{{name}}', name);
  writeFileSync(`dist/${name}.js`, `#!/usr/bin/env node\n${starter}`, { mode: 0o755 });
  return Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
}

/** Turns a chunk into a script for start.cjs: esbuild splits only ES modules, but V8's code cache works only for scripts. */
async function toScript(esm: string, wrapsCommonJs: boolean): Promise<string> {
  const { code } = await transform(esm, {
    format: 'cjs',
    target: 'node20',
    supported: { 'dynamic-import': false, 'template-literal': false },
    // Names are kept and lines are short, so that stack traces stay readable.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 160,
  });
  // A chunk that wraps a CommonJS package has only a default export, yet `import()` must give the named ones too.
  const unwrap = wrapsCommonJs ? 'module.exports = module.exports.default;' : '';
  return `(function (module, require, __dirname, __filename) {'use strict';\n${escapeNonAscii(code)}${unwrap}})`;
}

/** Node decodes pure ASCII several times faster. esbuild has escaped all else already, except in regular expressions. */
const escapeNonAscii = (code: string): string =>
  code.replace(/(?<!\\)[\u0080-\ud7ff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
