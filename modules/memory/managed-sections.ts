// Refreshes strut's own lines in sections of a Markdown file, and keeps every other byte.
import { sha256 } from '../../src/shared/hash.ts';
import { MarkdownFile } from '../../src/shared/parsing/markdown-file.ts';
import { terminalSafe } from '../../src/shared/text.ts';

export const ACTIVE_TASK_HEADING = 'Active Task';
export const CONTEXT_HEADING = 'Conversation Context';

export const MANAGED_LINE = /^[-*+] (.*) <!-- strut (\w{6}) -->\s*$/s;

/** Leaves out what a Markdown formatter may change. */
const checksumOf = (text: string): string => sha256(text.replace(/[\s\\*_]/g, '')).slice(0, 6);

/** The mark holds a checksum of the text, so a line that someone has edited is theirs from then on. */
function isManagedLine(line: string): boolean {
  const [, text = '', checksum] = MANAGED_LINE.exec(line) ?? [];
  return checksum === checksumOf(text);
}

/** After "- " and a letter, on one line, with no `<`, nothing can open a heading, a fence or a comment. */
function managedLine(item: string): string {
  const text = terminalSafe(item)
    .replace(/^\P{L}+/u, '')
    .replaceAll('<', '&lt;');
  return `- ${text} <!-- strut ${checksumOf(text)} -->`;
}

/** The new lines go where the old ones were, else first in the section. */
function refresh(file: MarkdownFile, title: string, items: string[]): void {
  const section = file.section(title);
  if (!section || !items.length) return;
  const { start, end } = section;
  const [lines, prose] = [file.lines(), file.parse().lines];
  const own = lines.flatMap((line, at) => (at >= start && at < end && prose[at] && isManagedLine(line) ? at : []));
  const add = items.map(managedLine);
  if (own.length) file.edit({ remove: own, at: own[0], add });
  else file.edit({ at: start, add: ['', ...add, ...(lines[start]?.trim() ? [''] : [])] });
}

/** With `add`, a missing section goes at the end, unless an open fence or comment would swallow it. */
export function updateManagedSections(bytes: Buffer, sections: Record<string, string[]>, add: boolean): Buffer {
  const file = new MarkdownFile(bytes);
  const level = Object.keys(sections).flatMap((title) => file.section(title)?.level ?? [])[0] ?? 2;
  for (const [title, items] of Object.entries(sections)) {
    if (add && !file.section(title) && !file.parse().unclosed) {
      const heading = `${'#'.repeat(level)} ${title}`;
      file.edit({ at: Infinity, add: file.bytes.length ? ['', heading] : [heading] });
    }
    refresh(file, title, items);
  }
  return file.bytes;
}
