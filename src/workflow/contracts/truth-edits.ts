// Works out what the project's documents would hold with a `truth` output's proposals applied. It writes nothing.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin, resolveRealPath, statOf } from '../../shared/files.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { MarkdownFile } from '../../shared/parsing/markdown-file.ts';
import { splitLines } from '../../shared/text.ts';
import type { TruthOutput } from './output-types.ts';
import { DECISION_LOG, RULES_DIR, SYSTEM_MAP } from './truth-files.ts';

const BULLET = /^[ \t]*(?:[-*+]|\d+[.)])[ \t]+/;

const titleOf = (heading: string): string => heading.trim().replace(/^#+ +| +#+$/g, '');

/** Appends lines to a section, or to the file, unless they are already there. */
function addTo(document: MarkdownFile, text: string, title?: string): void {
  const lines = document.lines();
  const section = title === undefined ? { start: 0, end: lines.length } : document.section(titleOf(title));
  if (!section) return void addTo(document, `## ${titleOf(title ?? '')}\n\n${text.trim()}`);
  const [existing, added] = [lines.slice(section.start, section.end), splitLines(text.trim())];
  const normalize = (list: string[]) => `\n${list.map((line) => line.replace(BULLET, '').trim()).join('\n')}\n`;
  if (normalize(existing).includes(normalize(added))) return;

  const last = existing.findLastIndex((line) => line.trim());
  const continuesList = [BULLET, /^\|/].some((kind) => kind.test(text.trim()) && kind.test(existing[last] ?? ''));
  document.edit({ at: section.start + last + 1, add: continuesList ? added : ['', ...added] });
}

/** `files` has the new content of each file that would change. */
export function planTruthEdits(root: string, { decisions, system_map, rules }: TruthOutput) {
  const documents = new Map<string, { before: Buffer; document: MarkdownFile }>();
  const errors: string[] = [];
  const open = (file: string, title: string) =>
    getOrCompute(documents, file, () => {
      const path = resolveRealPath(join(root, file));
      const stats = statOf(path);
      const isUsable = isWithin(root, path) && stats?.isFile() !== false;
      if (!isUsable) errors.push(`${file} is a folder, or a link out of the project. Propose nothing for it.`);
      const before = isUsable && stats ? readFileSync(path) : Buffer.alloc(0);
      return { before, document: new MarkdownFile(before.length ? before : Buffer.from(`# ${title}\n`)) };
    }).document;

  for (const { title, decision, reason } of decisions) {
    const entry = `## ${titleOf(title)}\n\n**Decision:** ${decision.trim()}\n\n**Reason:** ${reason}`;
    addTo(open(DECISION_LOG, 'Decision log'), entry);
  }
  for (const [at, { section, text, replaces }] of system_map.entries()) {
    const map = open(SYSTEM_MAP, 'System map');
    if (replaces === undefined) addTo(map, text, section);
    else if (!map.replace(replaces.trim(), text.trim()))
      errors.push(`\`system_map[${at}].replaces\` is not in ${SYSTEM_MAP} exactly once. Quote more, or leave it out.`);
  }
  for (const { file, text } of rules)
    addTo(open(`${RULES_DIR}/${file}`, 'Rules'), `- ${text.replace(BULLET, '').trim()}`);

  const changed = [...documents].filter(([, { before, document }]) => !before.equals(document.bytes));
  return { files: new Map(changed.map(([file, { document }]) => [file, document.bytes])), errors };
}
