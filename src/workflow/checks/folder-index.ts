import { posix } from 'node:path';
import type { FileCondition } from '../../project/policy/checks-schema.ts';
import { BadInput, errorMessage } from '../../shared/errors.ts';
import { globMatcher } from '../../shared/globs.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import type { CodeVersion } from './code-version.ts';

/** A folder, then each one above it. The root is `.`. */
export const selfAndParents = (dir: string): string[] =>
  dir === '.' ? [dir] : [dir, ...selfAndParents(posix.dirname(dir))];

function compile(pattern: string): RegExp {
  try {
    return new RegExp(pattern, 'm');
  } catch (error) {
    throw new BadInput(`Fix the pattern under \`stacks\` in the policy. ${errorMessage(error)}`);
  }
}

/** Finds files by name in the folders of a code version. For speed, each glob is tested once per distinct file name. */
export class FolderIndex {
  readonly #byName = new Map<string, string[]>();
  readonly #found = new Map<string, Map<string, string[]>>();

  constructor(readonly version: CodeVersion) {
    // Docs and specs are left out: a manifest there belongs to an example or a documentation site.
    for (const path of version.pathsOf('source', 'test', 'other'))
      getOrCompute(this.#byName, path.slice(path.lastIndexOf('/') + 1), () => []).push(path);
  }

  /** Maps each folder to its files whose names match. A glob that starts with `**` also finds those in subfolders. */
  find(glob: string): ReadonlyMap<string, string[]> {
    return getOrCompute(this.#found, glob, () => {
      const matches = globMatcher([glob]);
      const found = new Map<string, string[]>();
      for (const [name, paths] of this.#byName) {
        for (const path of matches(name) ? paths : []) {
          const dir = posix.dirname(path);
          for (const from of glob.startsWith('**/') ? selfAndParents(dir) : [dir])
            getOrCompute(found, from, () => []).push(path);
        }
      }
      return found;
    });
  }

  /** The first file that meets a condition, if any does. */
  async findMatchingFile(dir: string, condition: FileCondition): Promise<string | undefined> {
    for (const [glob, pattern] of Object.entries(condition)) {
      for (const path of this.find(glob).get(dir) ?? []) {
        if (pattern === true || compile(pattern).test((await this.version.read(path)) ?? '')) return path;
      }
    }
    return undefined;
  }

  /** The scripts in a folder's package.json. Undefined if it cannot be parsed. */
  async scripts(dir: string): Promise<Record<string, unknown> | undefined> {
    try {
      return Object(JSON.parse((await this.version.read(posix.join(dir, 'package.json'))) ?? '').scripts);
    } catch {
      return undefined;
    }
  }
}
