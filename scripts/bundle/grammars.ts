// tree-sitter is shipped as files, not bundled: every program shares the one copy, and reads only the grammars it needs.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { brotliCompressSync, constants } from 'node:zlib';
import { LANGUAGES } from '../../src/shared/parsing/syntax/languages/index.ts';

const FROM = 'node_modules/@vscode/tree-sitter-wasm/wasm';
const TO = 'dist/grammars';
/** Makes a grammar about a twelfth of its size. A higher quality saves little more, and slows the build. */
const COMPRESSION = { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } };

const grammars = LANGUAGES.map(({ grammar }) => `tree-sitter-${grammar}`);

/** The package has only its own licence, and none for what it was built from. */
export const GRAMMARS_NOTICE = `
The files in grammars/ come from @vscode/tree-sitter-wasm. They are builds of tree-sitter and its grammars
(https://github.com/tree-sitter), which are copyright their authors, under the MIT licence.
`;

/** Writes `dist/grammars/`. Returns the path of the library that it copied. */
export function shipGrammars(): string {
  mkdirSync(TO, { recursive: true });
  for (const name of ['tree-sitter.js', 'tree-sitter.wasm']) copyFileSync(`${FROM}/${name}`, `${TO}/${name}`);
  for (const name of grammars)
    writeFileSync(`${TO}/${name}.wasm.br`, brotliCompressSync(readFileSync(`${FROM}/${name}.wasm`), COMPRESSION));
  return `${FROM}/tree-sitter.js`;
}
