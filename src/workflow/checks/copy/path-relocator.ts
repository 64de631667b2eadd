// Turns paths that lead into the original into paths that lead into the copy.
import { isAbsolute, join, relative } from 'node:path';
import { ancestors, resolveRealPath } from '../../../shared/files.ts';
import { getOrCompute } from '../../../shared/lazy.ts';

/** Matches where an absolute path can start: not in the middle of a longer one, and not after a URL's host. */
const START = String.raw`(?:(?<=file://|(?:^|\s)-[A-Za-z])|(?<![\w.~@+}-]))`;
const END = String.raw`(?![\w.~@+-])`;
const ANY_PATH = String.raw`/[^/\s'"\\:;,()][^\s'"\\:;,()]*`;

const escapeRegExp = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** The folders that have a copy, and where each copy is. */
export class PathRelocator {
  readonly #copies = new Map<string, string>();
  readonly #realPaths = new Map<string, string>();

  /** `from` must have its symlinks resolved. */
  add(from: string, to: string): void {
    this.#copies.set(from, to);
  }

  /** The path in the copy, if there is one. It may reach a copied folder through a symlink, like `/tmp` on macOS. */
  relocatePath(path: string): string | undefined {
    if (!isAbsolute(path)) return undefined;
    const folders = [...ancestors(path)];
    const relocateBy = (normalise: (folder: string) => string) => {
      const folder = folders.find((it) => this.#copies.has(normalise(it)));
      return folder && join(this.#copies.get(normalise(folder)) as string, relative(folder, path));
    };
    return relocateBy((it) => it) ?? relocateBy((it) => getOrCompute(this.#realPaths, it, () => resolveRealPath(it)));
  }

  /** Replaces every absolute path and `file:` URL in a script, a settings file or a variable. */
  relocateText(text: string): string {
    // The copied folders are matched literally, as a general pattern cannot tell where a path with a space in it ends.
    const known = [...this.#copies.keys()].flatMap((from) => [from, encodeURI(from)]);
    const longestFirst = known.sort((a, b) => b.length - a.length).map(escapeRegExp);
    const paths = new RegExp(`${START}(?:(?:${longestFirst.join('|')})${END}|${ANY_PATH})`, 'g');
    return text.replace(paths, (found, at: number) => {
      const isUrl = text.endsWith('file://', at);
      const original = [...this.#copies.keys()].find((from) => isUrl && encodeURI(from) === found) ?? found;
      const relocated = this.relocatePath(original);
      if (relocated === undefined) return found;
      return (isUrl ? encodeURI(relocated) : relocated) + (found.endsWith('/') ? '/' : '');
    });
  }
}
