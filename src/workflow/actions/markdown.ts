// Builds Markdown for GitHub or GitLab. Text from users and agents is escaped, so it cannot become markup.
import { sanitizeForPublishing, truncateWithEllipsis } from './published-text.ts';

const MAX_TEXT = 1000;
const MAX_CELL = 300;

const MARKUP = /[\\`*[\]<>|~&$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+=-]|(?<=^\d+)[.)](?!\S)/gu;
/** A backslash does not stop `@name`, `#12` or a URL from being linked, so these get a zero-width space. */
const LIVE = /[@#!](?=\w)|:(?=\/\/)|(?<=\bGH)-(?=\d)|(?<=\bwww)\./gi;

/** Secrets are masked first, as truncating or escaping one could stop it from being recognised. */
export const escapeMarkdown = async (text: string, most = MAX_TEXT): Promise<string> =>
  truncateWithEllipsis(await sanitizeForPublishing(text), most)
    .replace(MARKUP, '\\$&')
    .replace(LIVE, '$&\u200b');

export const markdownList = async (items: string[] = [], most?: number): Promise<string> =>
  (await Promise.all(items.map(async (item) => `- ${await escapeMarkdown(item, most)}`))).join('\n');

/** The first row is the header. The result is empty if there are no other rows. */
export async function markdownTable([header = [], ...rows]: string[][]): Promise<string> {
  if (!rows.length) return '';
  const cells = await Promise.all(rows.map((row) => Promise.all(row.map((cell) => escapeMarkdown(cell, MAX_CELL)))));
  return [header, header.map(() => '---'), ...cells].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

/** A title and its parts. The result is empty if all the parts are. */
export async function markdownSection(title: string, ...parts: (string | Promise<string>)[]): Promise<string> {
  const filled = (await Promise.all(parts)).filter(Boolean);
  return filled.length ? [title, ...filled].join('\n\n') : '';
}
