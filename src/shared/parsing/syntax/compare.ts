import { diffArrays } from 'diff';
import { getOrCompute } from '../../lazy.ts';
import type { Piece } from './pieces.ts';
import type { Token } from './tokens.ts';

export interface Difference<T> {
  added: T[];
  removed: T[];
}

/** Finding the shortest difference takes time by the square of its length. Past this, all counts as replaced. */
const MAX_EDITS = 2000;

/** Equal for two pieces with the same name and the same code. */
export const keyOf = ({ kind, name, tokens }: Piece): string =>
  [kind, name, ...tokens.map(({ text }) => text)].join('\0');

/** What was added to a list and removed from it. An item that changed places is both. */
export function diffLists<T>(before: T[], after: T[], key: (item: T) => string): Difference<T> {
  const changes =
    before.length && after.length && diffArrays(before.map(key), after.map(key), { maxEditLength: MAX_EDITS });
  if (!changes) return { added: after, removed: before };
  const added: T[][] = [];
  const removed: T[][] = [];
  let [old, now] = [0, 0];
  for (const change of changes) {
    if (change.added) added.push(after.slice(now, now + change.count));
    else old += change.count;
    if (change.removed) removed.push(before.slice(old - change.count, old));
    else now += change.count;
  }
  return { added: added.flat(), removed: removed.flat() };
}

/** The pieces that differ between two versions of a file. One that changed is both removed and added. */
export function diffPieces(before: Piece[], after: Piece[]): Difference<Piece> {
  const groups = new Map<string, [Piece[], Piece[]]>();
  const groupOf = ({ kind, name }: Piece) =>
    getOrCompute(groups, `${kind} ${name}`, (): [Piece[], Piece[]] => [[], []]);
  for (const piece of before) groupOf(piece)[0].push(piece);
  for (const piece of after) groupOf(piece)[1].push(piece);
  const differences = [...groups.values()].map(([old, now]) => diffLists(old, now, keyOf));
  return { added: differences.flatMap(({ added }) => added), removed: differences.flatMap(({ removed }) => removed) };
}

/** Whether `part` is what is left of `whole` after deleting some of its tokens. */
export function isSubsequence(part: readonly Token[], whole: readonly Token[]): boolean {
  let matched = 0;
  for (const { text } of whole) if (text === part[matched]?.text) matched++;
  return matched === part.length;
}
