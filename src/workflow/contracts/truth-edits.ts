// What the project's documents would hold with the proposals in them. Nothing is written here.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin, realLocation, statOf } from '../../base/files.ts';
import { remember } from '../../base/lazy.ts';
import { linesOf } from '../../base/text.ts';
import { proseOf } from '../../repo/markdown-prose.ts';
import type { Truth } from './content.ts';

const DECISION_LOG = 'docs/decision-log.md';
const SYSTEM_MAP = 'docs/system-map.md';
const RULES = '.claude/rules';

const HEADING = /^\uFEFF? {0,3}(#{1,6})[ \t]+(.*)/;
const BULLET = /^[ \t]*(?:[-*+]|\d+[.)])[ \t]+/;

const titleOf = (heading: string): string => heading.trim().replace(/^#+ +| +#+$/g, '');

/** A Markdown file, held as one character for each byte so that whatever it holds survives. */
class Document {
  #raw: string;
  readonly #eol: string;

  constructor(
    readonly before: Buffer,
    title: string,
  ) {
    this.#raw = before.toString('latin1');
    this.#eol = /\r\n?|\n/.exec(this.#raw)?.[0] ?? '\n';
    if (!this.#raw) this.#raw = this.#encode(`# ${title}\n`);
  }

  get bytes(): Buffer {
    return Buffer.from(this.#raw, 'latin1');
  }

  /** Adds whole lines to the end of a section, or of the file, unless they are there. */
  add(text: string, section?: string): void {
    const lines = this.#raw.split(/(?<=\n|\r(?!\n))/);
    const span = section === undefined ? [0, lines.length] : this.#spanOf(section);
    const block = linesOf(text.trim()).join('\n');
    if (!span) return void this.add(`## ${titleOf(section ?? '')}\n\n${block}`);
    const [start = 0, limit] = span;
    const held = linesOf(this.bytes.toString()).slice(start, limit);
    const plain = (list: string[]) => `\n${list.map((line) => line.replace(BULLET, '').trim()).join('\n')}\n`;
    if (plain(held).includes(plain(linesOf(block)))) return;

    const last = held.findLastIndex((line) => line.trim());
    const lead = lines.slice(0, start + last + 1).join('');
    const goesOn = [BULLET, /^\|/].some((kind) => kind.test(block) && kind.test(held[last] ?? ''));
    const gap = (/[\r\n]$/.test(lead) ? '' : '\n') + (goesOn ? '' : '\n');
    this.#raw = lead + this.#encode(`${gap}${block}\n`) + this.#raw.slice(lead.length);
  }

  /** False where `old` is not there exactly once, and has not been replaced already. */
  replace(old: string, text: string): boolean {
    const [from, to] = [this.#encode(old.trim()), this.#encode(text.trim())];
    const parts = this.#raw.split(from);
    if (this.#raw.includes(to) && (parts.length === 1 || to.includes(from))) return true;
    if (parts.length === 2) this.#raw = parts.join(to);
    return parts.length === 2;
  }

  /** From a heading's line to the next heading's. */
  #spanOf(section: string): [number, number] | undefined {
    const titles = proseOf(linesOf(this.bytes.toString())).lines.map((line) => HEADING.exec(line)?.[2]);
    const start = titles.findIndex((title) => title && titleOf(title).toLowerCase() === titleOf(section).toLowerCase());
    const end = titles.findIndex((title, at) => at > start && title !== undefined);
    return start < 0 ? undefined : [start, end < 0 ? titles.length : end];
  }

  #encode(text: string): string {
    return Buffer.from(text.replace(/\r\n?|\n/g, this.#eol)).toString('latin1');
  }
}

export interface TruthPlan {
  /** The new content of each file that would change. */
  files: Map<string, Buffer>;
  mistakes: string[];
}

export function planTruth(root: string, { decisions, system_map, rules }: Truth): TruthPlan {
  const documents = new Map<string, Document>();
  const mistakes: string[] = [];
  const open = (file: string, title: string) =>
    remember(documents, file, () => {
      const path = realLocation(join(root, file));
      const stats = statOf(path);
      const isUsable = isWithin(root, path) && stats?.isFile() !== false;
      if (!isUsable) mistakes.push(`${file} is a folder, or a link out of the project. Propose nothing for it.`);
      return new Document(isUsable && stats ? readFileSync(path) : Buffer.alloc(0), title);
    });

  for (const { title, decision, reason } of decisions) {
    const entry = `## ${titleOf(title)}\n\n**Decision:** ${decision.trim()}\n\n**Reason:** ${reason}`;
    open(DECISION_LOG, 'Decision log').add(entry);
  }
  for (const [at, { section, text, replaces }] of system_map.entries()) {
    const map = open(SYSTEM_MAP, 'System map');
    if (replaces === undefined) map.add(text, section);
    else if (!map.replace(replaces, text))
      mistakes.push(
        `\`system_map[${at}].replaces\` is not in ${SYSTEM_MAP} exactly once. Copy more of it, or leave it out.`,
      );
  }
  for (const { file, text } of rules) open(`${RULES}/${file}`, 'Rules').add(`- ${text.replace(BULLET, '').trim()}`);

  const changed = [...documents].filter(([, { before, bytes }]) => !before.equals(bytes));
  return { files: new Map(changed.map(([file, { bytes }]) => [file, bytes])), mistakes };
}
