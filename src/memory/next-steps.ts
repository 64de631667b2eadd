import { join } from 'node:path';
import { isWithin, listDir, readText, realLocation } from '../base/files.ts';
import { linesOf } from '../base/text.ts';
import { blocksOf } from '../parsing/markdown-blocks.ts';
import { readTaskLine } from '../repo/tasks/task-line.ts';

const NAMES = ['roadmap.md', 'todo.md'];
const MAX_BYTES = 1 << 20;
const FINISHED = /^\W*(?:done|completed?|finished|shipped|released)\b/i;
const NEXT = /\bnext\b/i;

/** Open items, less those under a heading such as "Done". Those under a heading with "next" come first. */
function openItems(text: string): string[] {
  const items: { text: string; boxed: boolean; next: boolean }[] = [];
  let headings: string[] = [];
  const lines = linesOf(text);
  for (const { kind, text: words, line, depth } of blocksOf(text, (wrapped) => Boolean(readTaskLine(wrapped)))) {
    if (kind === 'heading') headings = [...Array.from({ length: depth - 1 }, (_, at) => headings[at] ?? ''), words];
    const task = readTaskLine(lines[line - 1] ?? '');
    const item = task
      ? task.state !== 'done' && words.replace(/^\[.?\]\s*/, '')
      : kind === 'item' && depth < 2 && words;
    if (!item || /^(?:~~|✅)/.test(item) || (!task && headings.some((it) => FINISHED.test(it)))) continue;
    items.push({ text: item, boxed: Boolean(task), next: headings.some((it) => NEXT.test(it)) });
  }
  const hasBoxes = items.some(({ boxed }) => boxed);
  return [...items.filter(({ next }) => next), ...items.filter(({ next, boxed }) => !next && (boxed || !hasBoxes))].map(
    (item) => item.text,
  );
}

/** From the first of ROADMAP.md and TODO.md that has any. A link out of the project is not followed. */
export function nextSteps(root: string): { file: string; steps: string[] } | undefined {
  const present = listDir(root).map(({ name }) => name);
  for (const file of NAMES.flatMap((wanted) => present.filter((name) => name.toLowerCase() === wanted))) {
    const path = realLocation(join(root, file));
    const steps = isWithin(root, path) ? openItems(readText(path, MAX_BYTES) ?? '') : [];
    if (steps.length) return { file, steps };
  }
}
