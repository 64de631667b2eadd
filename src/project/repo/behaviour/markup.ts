// Reads a template as its tags and its code, without the text between them.

const TEMPLATE = /\.(?:vue|svelte|astro|cshtml|razor|(?<!\.js\.)erb)$/i;
const FRONT_MATTER = /^\s*---\n([\s\S]*?)\n---/;
const EMBEDDED = String.raw`<%[\s\S]*?%>`;
/** An attribute's value, which may hold a `>`. */
const VALUE = String.raw`"(?:${EMBEDDED}|[^"])*"|'[^']*'|\{(?:[^{}]|\{[^{}]*\})*\}|${EMBEDDED}`;
const PART = new RegExp(
  [
    String.raw`(?<ignored><!--(?!\[)(?:(?!<%)[\s\S])*?-->|<%#[\s\S]*?%>|<style\b[^>]*>(?:(?!<%)[\s\S])*?</style>)`,
    String.raw`(?<opening><script\b[^>]*>)(?<script>[\s\S]*?)</script>`,
    `(?<code>${EMBEDDED}|</?[a-z](?:${VALUE}|[^<>"'{])*>)`,
    '(?<brace>[{}])',
    '[^<{}]+|<',
  ].join('|'),
  'gi',
);

export const isTemplate = (path: string): boolean => TEMPLATE.test(path);

const withoutLayout = (code: string) => code.match(/"[^"]*"|[\w$]+|\S/g)?.join(' ') ?? '';

/** `hasBareCode` is for Razor, whose code may begin anywhere in the text. */
export function readMarkup(text: string, hasBareCode = false): { markup: string; scripts: string } {
  const [markup, scripts] = [[], []] as [string[], string[]];
  let depth = 0;
  let expression = '';
  for (const { 0: part, groups = {} } of text.matchAll(PART)) {
    const { ignored, opening, script = '', code, brace } = groups;
    if (brace || depth > 0) {
      depth = Math.max(0, depth + (brace === '{' ? 1 : brace ? -1 : 0));
      expression += part;
      if (depth > 0) continue;
      markup.push(expression);
      expression = '';
    } else if (opening) {
      markup.push(opening);
      scripts.push(script);
    } else if (code || (!ignored && (part === '<' || (hasBareCode && /[@;=(]/.test(part))))) markup.push(part);
  }
  return { markup: [...markup, expression].map(withoutLayout).join('\n'), scripts: scripts.join('\n;\n') };
}

/** For a template, whether its tags and expressions are as they were, and its scripts on each side. Else undefined. */
export function compareMarkup(path: string, before: string, after: string) {
  if (!isTemplate(path)) return undefined;
  const read = (text: string) =>
    readMarkup(text.replace(FRONT_MATTER, '<script>$1</script>'), /\.(?:cshtml|razor)$/i.test(path));
  const [old, now] = [read(before), read(after)];
  return { isSameMarkup: old.markup === now.markup, before: old.scripts, after: now.scripts };
}
