// Replaces sections of a Markdown file, and keeps every other byte.
import MarkdownIt from 'markdown-it';
import type Token from 'markdown-it/lib/token.mjs';
import { decode } from '../base/files.ts';
import { inert } from '../base/text.ts';
import { proseOf } from '../repo/markdown-prose.ts';

const markdown = new MarkdownIt().disable(['reference', 'table']);

/** Not headings to Markdown, but meant as such. */
const NEAR_HEADING = /^ {0,3}(?:#{2,6}[^#\s]|#{1,6}\u00a0|\*\*(?:corrections|learnings)\W*$)/i;
const BLANK = /^[ \t]*[\r\n]*$/;
const RULE = /^ {0,3}(?:[-*_] *){3,}[\r\n]*$/;

/** Latin-1 gives each byte a character of its own, so any bytes come back as they were. */
const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
const linesWithEnds = (bytes: string): string[] => bytes.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
const keyOf = (title: string): string => title.toLowerCase().replace(/\P{L}/gu, '');

/** The heading's level, and the lines from after it up to the next heading of any level. */
function find(raw: string[], title: string): { level: number; start: number; end: number } | undefined {
  const lines = raw.map((line) => decode(Buffer.from(line, 'latin1')).replace(/[\r\n]+$/, ''));
  const tokens: Token[] = [];
  markdown.block.parse(`${lines.join('\n')}\n`, markdown, {}, tokens);
  const prose = proseOf(lines);
  const startOf = ({ map }: Token) => map?.[0] ?? 0;
  const isHeading = (token: Token) => token.type === 'heading_open' && prose.lines[startOf(token)]?.trim();
  const own = tokens.find(
    (token, at) => isHeading(token) && token.level === 0 && keyOf(tokens[at + 1]?.content ?? '') === keyOf(title),
  );
  if (!own?.map) return undefined;

  // A fence that lacks its end pairs with the next one, and hides the person's headings in between.
  const fences = tokens.filter(({ type }) => type === 'fence');
  const isMispaired = prose.unclosed || fences.some(({ markup, content }) => content.includes(`\n${markup}`));
  const start = own.map[1];
  const stops = [
    ...[...tokens.filter(isHeading), ...(isMispaired ? fences : [])].map(startOf),
    ...prose.lines.flatMap((line, at) => (NEAR_HEADING.test(line) ? at : [])),
    prose.unclosed?.index ?? raw.length,
  ];
  const end = stops.reduce((least, at) => (at >= start && at < least ? at : least), raw.length);
  return prose.unclosed && prose.unclosed.index < start ? undefined : { level: Number(own.tag[1]), start, end };
}

/** After "- " and a letter, on one line, with no `<`, nothing can open a heading, a fence or a comment. */
const item = (text: string): string =>
  asBytes(
    `- ${inert(text)
      .replace(/^\P{L}+/u, '')
      .replaceAll('<', '&lt;')}`,
  );

const ended = (bytes: string, eol: string): string => (/[^\r\n]$/.test(bytes) ? bytes + eol : bytes);

function replaced(bytes: string, title: string, items: string[], eol: string): string {
  const raw = linesWithEnds(bytes);
  const { start, end } = find(raw, title) ?? {};
  if (start === undefined || end === undefined) return bytes;
  const lastText = raw.slice(start, end).findLast((line) => !BLANK.test(line)) ?? '';
  const rule = RULE.test(lastText) ? [lastText.trim(), ''] : [];
  const body = ['', ...items.map(item), ...(end < raw.length || rule.length ? [''] : []), ...rule];
  return ended(raw.slice(0, start).join(''), eol) + body.join(eol) + eol + raw.slice(end).join('');
}

/** With `add`, a missing section goes at the end, unless an open fence or comment would swallow it. */
export function withSections(file: Buffer, sections: Record<string, string[]>, add: boolean): Buffer {
  let bytes = file.toString('latin1');
  const eol = /\r\n?|\n/.exec(bytes)?.[0] ?? '\n';
  const has = (text: string, title: string) => find(linesWithEnds(text), title);
  const level = Object.keys(sections).flatMap((title) => has(bytes, title)?.level ?? [])[0] ?? 2;
  for (const title of Object.keys(sections)) {
    const longer = `${ended(bytes, eol)}${bytes && eol}${'#'.repeat(level)} ${title}${eol}`;
    if (add && !has(bytes, title) && has(longer, title)) bytes = longer;
  }
  for (const [title, items] of Object.entries(sections)) bytes = replaced(bytes, title, items, eol);
  return Buffer.from(bytes, 'latin1');
}
