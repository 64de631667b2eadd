// V8's compiled code for the bundles. It fits only the Node that made it, so the npm package holds none.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { statOf, walkFiles } from '../../shared/files.ts';

const cacheOf = (chunk: string, version = process.version): string => `${chunk}.${version}.cache`;

/** The chunks under `root` that have no cache for that version of Node, such as `v22.14.0`. */
export const uncachedChunks = (root: string, version?: string): string[] =>
  [...walkFiles(join(root, 'dist', 'chunks'))].filter(
    (path) => path.endsWith('.js') && !statOf(cacheOf(path, version)),
  );

/** Compiles each chunk under `root` that has no cache for this Node. */
export function compileChunks(root: string): void {
  for (const chunk of uncachedChunks(root)) {
    // Left to itself, V8 compiles a function when it is first called. A cache is valid only under the usual flags.
    setFlagsFromString('--no-lazy');
    const script = new Script(readFileSync(chunk, 'utf8'), { filename: basename(chunk) });
    setFlagsFromString('--lazy');
    const draft = `${chunk}.${process.pid}.cache`;
    writeFileSync(draft, script.createCachedData());
    renameSync(draft, cacheOf(chunk));
  }
}
