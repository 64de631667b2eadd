import { join } from 'node:path';
import { parseTaskLine } from '../../src/project/repo/tasks/task-line.ts';
import { isWithin, listDir, readText, resolveRealPath } from '../../src/shared/files.ts';
import { parseMarkdownBlocks } from '../../src/shared/parsing/markdown-blocks.ts';
import { splitLines } from '../../src/shared/text.ts';

const NAMES = ['roadmap.md', 'todo.md'];
const MAX_BYTES = 1 << 20;
const FINISHED = /^\W*(?:done|completed?|finished|shipped|released)\b/i;
const NEXT = /\bnext\b/i;

/** Open items, less those under a heading such as "Done". Those under a heading with "next" come first. */
function openItems(text: string): string[] {
  const items: { text: string; boxed: boolean; next: boolean }[] = [];
  let headings: string[] = [];
  const lines = splitLines(text);
  const blocks = parseMarkdownBlocks(text, (wrapped) => Boolean(parseTaskLine(wrapped)));
  for (const { kind, text: words, line, depth } of blocks) {
    if (kind === 'heading') headings = [...Array.from({ length: depth - 1 }, (_, at) => headings[at] ?? ''), words];
    const task = parseTaskLine(lines[line - 1] ?? '');
    const item = task
      ? task.state !== 'done' && words.replace(/^\[.?\]\s*/, '')
      : kind === 'item' && depth < 2 && words;
    if (!item || /^(?:~~|✅)/.test(item) || (!task && headings.some((it) => FINISHED.test(it)))) continue;
    items.push({ text: item, boxed: Boolean(task), next: headings.some((it) => NEXT.test(it)) });
  }
  const hasBoxes = items.some(({ boxed }) => boxed);
  const later = items.filter(({ next, boxed }) => !next && (boxed || !hasBoxes));
  return [...items.filter(({ next }) => next), ...later].map((item) => item.text);
}

/** From the first of ROADMAP.md and TODO.md that has any. A link out of the project is not followed. */
export function readNextSteps(root: string): { file: string; steps: string[] } | undefined {
  const present = listDir(root).map(({ name }) => name);
  for (const file of NAMES.flatMap((wanted) => present.filter((name) => name.toLowerCase() === wanted))) {
    const path = resolveRealPath(join(root, file));
    const steps = isWithin(root, path) ? openItems(readText(path, MAX_BYTES) ?? '') : [];
    if (steps.length) return { file, steps };
  }
}
