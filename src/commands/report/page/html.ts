// Markup comes only from the templates in this folder. Whatever they are given is text, unless it is markup itself.
import { terminalSafe } from '../../../shared/text.ts';

const MAX_TEXT = 300;

class Markup {
  constructor(readonly source: string) {}
}

export type { Markup };
export type HtmlContent = Markup | string | number | false | undefined | readonly HtmlContent[];

function escaped(text: string): string {
  const short = text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT).replace(/[\ud800-\udbff]$/, '')}…` : text;
  return terminalSafe(short).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

function sourceOf(content: HtmlContent): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  return content === false || content === undefined ? '' : escaped(String(content));
}

/** A value may stand between tags, or in a quoted attribute that is no address. */
export const html = (parts: TemplateStringsArray, ...values: HtmlContent[]): Markup =>
  new Markup(parts.map((part, at) => part.replace(/\n\s+/g, '\n') + sourceOf(values[at])).join(''));
