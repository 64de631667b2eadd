// Which folders hold specs, according to policy, and which spec a file is part of.

import { join, posix } from 'node:path';
import { listDir } from '../../../shared/files.ts';
import { globMatcher } from '../../../shared/globs.ts';
import { getOrCompute } from '../../../shared/lazy.ts';
import type { Policy } from '../../policy/policy.ts';

const NOT_A_SPEC = /^(\.|_|(archive|constitution|readme|index|templates?)(\.md)?$)|\.(?!md$)[a-z]+$/i;
const GLOB = /[*?[\]{}]|^!/;
/** A glob passes over other people's specs, tests' data, and OpenSpec's `specs` folders, which hold no change. */
const NOT_SEARCHED =
  /(^|\/)((node_modules|vendor|third_party|tests?|__tests__|e2e|fixtures|testdata|templates|\.specify|\.pipeline)\/|openspec\/(?!changes$))/;

export const isSpecName = (name: string): boolean => !NOT_A_SPEC.test(name);

/** OpenSpec moves a finished change to `changes/archive/DATE-NAME`. */
export const isArchived = (spec: string): boolean => posix.dirname(spec).endsWith('changes/archive');

export const isSuperpowersFolder = (folder: string): boolean => /(^|\/)superpowers\/specs$/.test(folder);

export class SpecFolders {
  /** The folders that are given without a glob. */
  readonly named: string[];
  /** For git, the Markdown files that a glob may cover. Git knows no braces, so `specsOf` has the last word. */
  readonly pathspecs: string[];
  readonly key: string;
  readonly #globs: string[];

  constructor(folders: readonly string[]) {
    const all = folders.map((folder) => posix.join(folder, '.'));
    this.key = all.join();
    this.named = all.filter((folder) => !GLOB.test(folder));
    this.#globs = all.filter((folder) => GLOB.test(folder));
    const wanted = this.#globs.filter((glob) => !glob.startsWith('!'));
    this.pathspecs = wanted.map((glob) => `:(icase)${glob.replace(/\*\*\/?|\{.*\}/g, '*')}/*.md`);
  }

  includes(folder: string): boolean {
    return this.named.includes(folder) || (globMatcher(this.#globs)(folder) && !NOT_SEARCHED.test(folder));
  }

  /** The specs that these files are part of, each once. */
  specsOf(files: string[]): string[] {
    return [...new Set(files.flatMap((file) => this.#specOf(file) ?? []))];
  }

  #specOf(file: string): string | undefined {
    const parts = file.split('/');
    const folders = parts.map((_, depth) => parts.slice(0, depth).join('/') || '.');
    // Outside the named folders only Markdown counts, which also saves compiling the globs for most writes.
    const isSpecFolder = (folder: string) =>
      /\.md$/i.test(file) ? this.includes(folder) : this.named.includes(folder);
    for (const [depth, folder] of folders.entries()) {
      if (!isSpecFolder(folder)) continue;
      const at = isArchived(parts.slice(0, depth + 2).join('/')) ? depth + 1 : depth;
      if (isSpecName(parts[at] ?? '.')) return parts.slice(0, at + 1).join('/');
    }
    return undefined;
  }

  /** A folder that the first glob matches, for a project's first spec. */
  exampleIn(root: string): string {
    const [glob = 'specs'] = this.#globs;
    const parts = glob
      .replace(/\{([^,}]*)[^}]*\}/g, '$1')
      .split('/')
      .filter((part) => part !== '**');
    return parts.reduce((dir, part) => {
      const existing = listDir(join(root, dir)).find(
        (it) => it.isDirectory() && isSpecName(it.name) && globMatcher([part])(it.name),
      );
      return posix.join(dir, existing?.name ?? part.replace(/[*?]+/g, 'main'));
    }, '.');
  }
}

const byPolicy = new WeakMap<readonly string[], SpecFolders>();

export const specFolders = ({ specs: { folders } }: Policy): SpecFolders =>
  getOrCompute(byPolicy, folders, () => new SpecFolders(folders));
