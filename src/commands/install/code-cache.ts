// V8 code caches, which make the bundles start faster. Each works only in the Node that made it, so none is shipped.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { statOf, walkFiles } from '../../shared/files.ts';

const cachePath = (chunk: string, version = process.version): string => `${chunk}.${version}.cache`;

/** The chunks under `root` that have no cache for that version of Node, such as `v22.14.0`. */
export const uncachedChunks = (root: string, version?: string): string[] =>
  [...walkFiles(join(root, 'dist', 'chunks'))].filter(
    (path) => path.endsWith('.js') && !statOf(cachePath(path, version)),
  );

/** Compiles each chunk under `root` that has no cache for this Node. */
export function compileChunks(root: string): void {
  for (const chunk of uncachedChunks(root)) {
    // V8 normally compiles a function at its first call, which would leave most of them out of the cache.
    // The flag is restored before the cache is made, because V8 rejects a cache that was made under other flags.
    setFlagsFromString('--no-lazy');
    const script = new Script(readFileSync(chunk, 'utf8'), { filename: basename(chunk) });
    setFlagsFromString('--lazy');
    const temporary = `${chunk}.${process.pid}.cache`;
    writeFileSync(temporary, script.createCachedData());
    renameSync(temporary, cachePath(chunk));
  }
}
