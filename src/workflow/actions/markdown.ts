// Builds Markdown for GitHub. Text from users and agents reads as they wrote it: only its code spans are markup.
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { splitLines, terminalSafe } from '../../shared/text.ts';
import { sanitizeForPublishing, truncateAtWord } from './published-text.ts';

const MAX_TEXT = 2000;
const MAX_CELL = 500;
const MAX_QUOTE = 8000;

const MARKUP = /[\\`*[\]<>|~&$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+=-]|(?<=^\d+)[.)](?!\S)/gu;
/** What GitHub acts on even after a backslash: a mention, an issue's number, a URL, or an emoji's name. */
const LIVE = /@(?=\w)|#(?=\d)|:(?=\/\/)|(?<=\bGH)-(?=\d)|(?<=\bwww)\.|(?<!\w):(?=[\w+-]+:)/gi;
/** A code span, or a word without the brackets and punctuation around it. */
const SPAN_OR_WORD = /(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|(?<=(?:^| )[("']?)[^\s`("'][^\s`]*?(?=[.,;!?)"']*(?: |$))/g;

/** Where a live word touches a backtick, and so cannot become code, a zero-width space disarms it. */
const escapeText = (text: string): string => text.replace(LIVE, '$&\u200b').replace(MARKUP, '\\$&');

/** A live word is shown as code, where it notifies nobody, closes no issue, and can still be copied. */
function escapeLine(line: string, inTable = false): string {
  let markdown = '';
  let copied = 0;
  for (const { 0: found, 1: ticks, index } of line.matchAll(SPAN_OR_WORD)) {
    // Renderers disagree on a backslash before a bar in a table's code span.
    if ((!ticks && found.search(LIVE) < 0) || (inTable && found.includes('\\|'))) continue;
    const code = ticks ? found : `\`${found}\``;
    markdown += escapeText(line.slice(copied, index)) + (inTable ? code.replaceAll('|', '\\|') : code);
    copied = index + found.length;
  }
  return markdown + escapeText(line.slice(copied));
}

/** Secrets are masked first, as truncating or escaping one could stop it from being recognised. */
export const escapeMarkdown = async (text: string, most = MAX_TEXT, inTable = false): Promise<string> =>
  escapeLine(truncateAtWord(await sanitizeForPublishing(text), most), inTable);

/** Keeps the lines of `text`. In a pull request's body, GitHub shows each line break. */
export async function markdownQuote(text: string): Promise<string> {
  const lines = splitLines(truncateAtWord((await maskSecrets(text)).trim(), MAX_QUOTE));
  return lines.map((line) => `> ${escapeLine(terminalSafe(line).trim())}`.trimEnd()).join('\n');
}

export const formatTime = (time: number): string =>
  `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

export const markdownList = async (items: string[] = [], most?: number): Promise<string> =>
  (await Promise.all(items.map(async (item) => `- ${await escapeMarkdown(item, most)}`))).join('\n');

/** The first row is the header. The result is empty if there are no other rows. */
export async function markdownTable([header = [], ...rows]: string[][]): Promise<string> {
  if (!rows.length) return '';
  const cells = await Promise.all(
    rows.map((row) => Promise.all(row.map((cell) => escapeMarkdown(cell, MAX_CELL, true)))),
  );
  return [header, header.map(() => '---'), ...cells].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

type Block = string | undefined | Promise<string>;

/** Joins those that are not empty. */
export const markdownBlocks = async (...blocks: Block[]): Promise<string> =>
  (await Promise.all(blocks)).filter(Boolean).join('\n\n');

/** A title and its parts. The result is empty if all the parts are. */
export async function markdownSection(title: string, ...parts: Block[]): Promise<string> {
  const text = await markdownBlocks(...parts);
  return text && `${title}\n\n${text}`;
}
