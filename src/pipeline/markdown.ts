// Markdown for a forge, in which users' text stays text.
import { clipped, publishable } from './run-facts.ts';

const MAX_TEXT = 1000;
const MAX_CELL = 300;

const MARKUP = /[\\`*[\]<>|~&$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+=-]|(?<=^\d+)[.)](?!\S)/gu;
/** A backslash does not stop a forge from notifying `@name`, closing `#12` or linking an address. */
const LIVE = /[@#!](?=\w)|:(?=\/\/)|(?<=\bGH)-(?=\d)|(?<=\bwww)\./gi;

/** It is masked before it is cut or escaped, as either could hide a secret from the mask. */
export const literal = async (text: string, most = MAX_TEXT): Promise<string> =>
  clipped(await publishable(text), most)
    .replace(MARKUP, '\\$&')
    .replace(LIVE, '$&\u200b');

export const list = async (items: string[] = []): Promise<string> =>
  (await Promise.all(items.map(async (item) => `- ${await literal(item)}`))).join('\n');

/** The first row is the header. Empty if there is no other. */
export async function table([header = [], ...rows]: string[][]): Promise<string> {
  if (!rows.length) return '';
  const cells = await Promise.all(rows.map((row) => Promise.all(row.map((cell) => literal(cell, MAX_CELL)))));
  return [header, header.map(() => '---'), ...cells].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

/** Empty if all its parts are. */
export async function section(title: string, ...parts: (string | Promise<string>)[]): Promise<string> {
  const filled = (await Promise.all(parts)).filter(Boolean);
  return filled.length ? [title, ...filled].join('\n\n') : '';
}
