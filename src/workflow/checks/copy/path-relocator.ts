// Turns paths that lead into the original into paths that lead into the copy.
import { isAbsolute, join, relative } from 'node:path';
import { ancestors, resolveRealPath } from '../../../shared/files.ts';
import { getOrCompute } from '../../../shared/lazy.ts';

/** A path starts here: not in the middle of a longer one, nor after a URL's host. */
const START = String.raw`(?:(?<=file://|(?:^|\s)-[A-Za-z])|(?<![\w.~@+}-]))`;
const END = String.raw`(?![\w.~@+-])`;
const ANY_PATH = String.raw`/[^/\s'"\\:;,()][^\s'"\\:;,()]*`;

const literally = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** The folders that have a copy, and where each copy is. */
export class PathRelocator {
  readonly #places = new Map<string, string>();
  readonly #real = new Map<string, string>();

  /** `from` is a real path. */
  add(from: string, to: string): void {
    this.#places.set(from, to);
  }

  /** Undefined if the path has no copy. It may reach its folder through a link, as `/tmp` does on macOS. */
  relocatePath(path: string): string | undefined {
    if (!isAbsolute(path)) return undefined;
    const folders = [...ancestors(path)];
    const through = (spelling: (folder: string) => string) => {
      const folder = folders.find((it) => this.#places.has(spelling(it)));
      return folder && join(this.#places.get(spelling(folder)) as string, relative(folder, path));
    };
    return through((it) => it) ?? through((it) => getOrCompute(this.#real, it, () => resolveRealPath(it)));
  }

  /** Replaces every absolute path and `file:` URL in a script, a settings file or a variable. */
  relocateText(text: string): string {
    // Spelled out, because nothing else tells where a path with a space in it ends.
    const known = [...this.#places.keys()].flatMap((from) => [from, encodeURI(from)]);
    const longestFirst = known.sort((a, b) => b.length - a.length).map(literally);
    const paths = new RegExp(`${START}(?:(?:${longestFirst.join('|')})${END}|${ANY_PATH})`, 'g');
    return text.replace(paths, (found, at: number) => {
      const isUrl = text.endsWith('file://', at);
      const original = [...this.#places.keys()].find((from) => isUrl && encodeURI(from) === found) ?? found;
      const moved = this.relocatePath(original);
      if (moved === undefined) return found;
      return (isUrl ? encodeURI(moved) : moved) + (found.endsWith('/') ? '/' : '');
    });
  }
}
