// An HTML template tag that escapes every value, unless the value was itself made by this tag.
import { terminalSafe } from '../../../shared/text.ts';

const MAX_TEXT = 300;

class Markup {
  constructor(readonly source: string) {}
}

export type { Markup };
export type HtmlContent = Markup | string | number | false | undefined | readonly HtmlContent[];

function escapeText(text: string): string {
  const short = text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT).replace(/[\ud800-\udbff]$/, '')}…` : text;
  return terminalSafe(short).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

function sourceOf(content: HtmlContent): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  return content === false || content === undefined ? '' : escapeText(String(content));
}

/** Values are safe between tags and in quoted attributes, but not in an attribute that holds a URL. */
export const html = (parts: TemplateStringsArray, ...values: HtmlContent[]): Markup =>
  new Markup(parts.map((part, at) => part.replace(/\n\s+/g, '\n') + sourceOf(values[at])).join(''));
