// Markdown for a forge, in which users' text stays text.
import { sanitizeForPublishing, truncateWithEllipsis } from './run-outputs.ts';

const MAX_TEXT = 1000;
const MAX_CELL = 300;

const MARKUP = /[\\`*[\]<>|~&$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+=-]|(?<=^\d+)[.)](?!\S)/gu;
/** A backslash does not stop a forge from notifying `@name`, closing `#12` or linking an address. */
const LIVE = /[@#!](?=\w)|:(?=\/\/)|(?<=\bGH)-(?=\d)|(?<=\bwww)\./gi;

/** It is masked before it is cut or escaped, as either could hide a secret from the mask. */
export const escapeMarkdown = async (text: string, most = MAX_TEXT): Promise<string> =>
  truncateWithEllipsis(await sanitizeForPublishing(text), most)
    .replace(MARKUP, '\\$&')
    .replace(LIVE, '$&\u200b');

export const markdownList = async (items: string[] = []): Promise<string> =>
  (await Promise.all(items.map(async (item) => `- ${await escapeMarkdown(item)}`))).join('\n');

/** The first row is the header. Empty if there is no other. */
export async function markdownTable([header = [], ...rows]: string[][]): Promise<string> {
  if (!rows.length) return '';
  const cells = await Promise.all(rows.map((row) => Promise.all(row.map((cell) => escapeMarkdown(cell, MAX_CELL)))));
  return [header, header.map(() => '---'), ...cells].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

/** Empty if all its parts are. */
export async function markdownSection(title: string, ...parts: (string | Promise<string>)[]): Promise<string> {
  const filled = (await Promise.all(parts)).filter(Boolean);
  return filled.length ? [title, ...filled].join('\n\n') : '';
}
