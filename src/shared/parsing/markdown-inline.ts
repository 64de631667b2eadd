// Takes the emphasis and links out of a line of Markdown, and leaves every character that is part of what it says.

/** An escape or a code span, whichever starts first. */
const LITERAL = /\\([-_*.[\]()#<>])|(?<!`)(`+)(?!`).+?(?<!`)\2(?!`)/g;
/** Markdown would make `__init__` bold, but its writer meant a name, unless the word is one that specs stress. */
const DUNDER = /\b__(?!(?:shall|must|not|never|given|when|then|while|where|if|and)__)[a-z\d]+__\b/g;
/** After a name, as in `handlers[0](event)`, this is code. */
const LINK = /(?<![\w\]])\[([^[\]]*)\]\([^\s()]*\)/g;
const WORD = /[\p{L}\p{N}]/u;

/** What a run of `*` or `_` could be, from the character before it and the two after it. */
function rolesOf(marks: string, before: string, after: string) {
  const next = after[0] ?? '';
  // Chinese and Japanese have no spaces around bold words.
  const isBold = marks.startsWith('**');
  const isQuoted = /["'“‘]/.test(before) && /["'”’]/.test(next);
  const canOpen = /[^\s.,;:)\]/]/.test(next) && !(isBold ? /[\w/.]/.test(before) : WORD.test(before) || before === '/');
  const canClose = /[^\s/]/.test(before) && (isBold || !WORD.test(next));
  // A label is emphasised even if the closing marks are misplaced, missing, or on a later line.
  const isLabel = isBold
    ? before
      ? canOpen && /\p{Lu}/u.test(next)
      : /^ ?\p{Lu}/u.test(after)
    : !before && /^\p{Lu}\p{Ll}/u.test(after);
  return { opens: (canOpen && !isQuoted) || isLabel, closes: canClose && !isQuoted, isLabel };
}

/** Only marks that pair up are emphasis. Those in `*args`, `_id`, `2 ** 8` and `*.ts` stay. */
function withoutEmphasis(text: string): string {
  const parts = text.split(/(\*+|_+)/);
  const openers: Record<string, { at: number; isLabel: boolean }[]> = { '*': [], _: [] };
  let offset = 0;
  for (const [at, part] of [...parts].entries()) {
    const start = offset;
    offset += part.length;
    const open = at % 2 ? openers[part.charAt(0)] : undefined;
    if (!open) continue;
    const { opens, closes, isLabel } = rolesOf(part, text.charAt(start - 1), text.slice(offset, offset + 2));
    const last = open.at(-1);
    let left = part;
    if (closes || (last?.isLabel && part.length > 1 && parts[last.at] === part)) {
      for (let opener = last; opener && left; opener = open.at(-1)) {
        const marks = parts[opener.at] ?? '';
        [parts[opener.at], left] = [marks.slice(left.length), left.slice(marks.length)];
        if (!parts[opener.at]) open.pop();
      }
    }
    parts[at] = left;
    if (left && opens) open.push({ at, isLabel });
  }
  for (const { at, isLabel } of Object.values(openers).flat()) if (isLabel) parts[at] = '';
  return parts.join('');
}

/** The words of inline Markdown, on one line. A code span stays as it is, with its backticks. */
export function plainText(markdown: string): string {
  const literals: string[] = [];
  const setAside = (literal: string) => `\0${literals.push(literal) - 1}\0`;
  const masked = markdown
    .replaceAll('\0', '')
    .replace(/\s/g, ' ')
    .replace(LITERAL, (whole, escaped?: string) => setAside(escaped ?? whole))
    .replace(DUNDER, setAside);
  return withoutEmphasis(masked)
    .replace(LINK, '$1')
    .replace(/<br ?\/?>/g, ' ')
    .replace(/\0(\d+)\0/g, (_, at) => literals[at] ?? '')
    .replace(/[\u2010\u2011]/g, '-')
    .replace(/ {2,}/g, ' ')
    .trim();
}
