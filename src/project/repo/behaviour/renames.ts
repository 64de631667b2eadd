import type { FileVersions } from '../changed-files.ts';

const partsOf = (text: string) => text.split(/([\p{L}_$][\p{L}\w$]*)/u);

/** Gives a test of whether two lines are equal but for names that the files did not have before. */
export function equalButForNewNames(files: readonly FileVersions[]): (before: string, after: string) => boolean {
  const known = new Set(files.flatMap(({ before }) => partsOf(before)));
  return (before, after) => {
    if (before === after) return true;
    const [old, now] = [partsOf(before), partsOf(after)];
    // The names are at the odd places.
    return old.length === now.length && now.every((part, at) => part === old[at] || (at % 2 === 1 && !known.has(part)));
  };
}
