// A three-way merge by lines, as git does it. Line endings play no part in comparing lines.
import { diffArrays } from 'diff';
import { splitLines } from './text.ts';

/** Comparing takes time in proportion to the square of this. Texts that differ by more count as rewritten. */
const MAX_EDITS = 2000;

/** Lines `start` up to `end` of the old text become `lines`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

function hunksBetween(before: string[], after: string[]): Hunk[] {
  const parts = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (!parts) return [{ start: 0, end: before.length, lines: after }];
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const start = at;
    if (!added) at += value.length;
    if (!added && !removed) continue;
    const open = hunks.at(-1)?.end === start ? hunks.pop() : undefined;
    hunks.push({ start: open?.start ?? start, end: at, lines: added ? value : (open?.lines ?? []) });
  }
  return hunks;
}

/** The lines that one text adds to another, and those that it removes. */
export function changedLines(before = '', after = ''): { added: string[]; removed: string[] } {
  const old = splitLines(before);
  const hunks = before === after ? [] : hunksBetween(old, splitLines(after));
  return { added: hunks.flatMap(({ lines }) => lines), removed: hunks.flatMap((it) => old.slice(it.start, it.end)) };
}

export interface MergedText {
  /** With their side of each conflict. */
  text: string;
  /** Only the lines outside the conflicts. */
  agreed: string;
  /** Both sides of each conflict. Absent for a clean merge. */
  disputed?: string[];
}

/** Applies the change from `ancestor` to `theirs` to `ours`. Changes that overlap or touch are a conflict. */
export function mergeText(ancestor: string, ours: string, theirs: string): MergedText {
  const old = splitLines(ancestor);
  const sides = [ours, theirs].map((side) => hunksBetween(old, splitLines(side)));
  const regions: { start: number; end: number }[] = [];
  for (const { start, end } of sides.flat().sort((a, b) => a.start - b.start)) {
    const last = regions.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else regions.push({ start, end });
  }

  const chunks: { lines: string[]; against?: string[] }[] = [];
  let at = 0;
  for (const { start, end } of regions) {
    const [mine, other] = sides.map((hunks) => {
      const inside = hunks.filter((hunk) => hunk.start >= start && hunk.end <= end);
      const lines = inside.flatMap((hunk, n) => [...old.slice(inside[n - 1]?.end ?? start, hunk.start), ...hunk.lines]);
      return inside.length ? [...lines, ...old.slice(inside.at(-1)?.end, end)] : undefined;
    });
    const isConflict = mine && other && JSON.stringify(mine) !== JSON.stringify(other);
    chunks.push(
      { lines: old.slice(at, start) },
      { lines: other ?? mine ?? [], against: isConflict ? mine : undefined },
    );
    at = end;
  }
  chunks.push({ lines: old.slice(at) });

  const ending = ours.includes('\r\n') ? '\r\n' : '\n';
  const join = (some: typeof chunks) => some.flatMap(({ lines }) => lines.map((line) => line + ending)).join('');
  const conflicts = chunks.filter(({ against }) => against);
  return {
    text: join(chunks),
    agreed: join(chunks.filter(({ against }) => !against)),
    disputed: conflicts.length ? conflicts.flatMap(({ lines, against = [] }) => [...against, ...lines]) : undefined,
  };
}
