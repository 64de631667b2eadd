import { type BraceExpansionPart, parse, type Word } from 'unbash';

const MAX_WORDS = 2000;
const MAX_WORD_LENGTH = 4096;

function expandRange(inside: string): string[] | undefined {
  const [, from, to = '', by = '1'] = /^(-?\d+|[a-z])\.\.(-?\d+|[a-z])(?:\.\.-?(\d+))?$/i.exec(inside) ?? [];
  if (from === undefined) return undefined;
  const isLetters = Number.isNaN(+from);
  const [first = 0, last = 0] = [from, to].map((end) => (isLetters ? end.charCodeAt(0) : +end));
  const step = (+by || 1) * (last < first ? -1 : 1);
  const width = /^0\d/.test(from) || /^0\d/.test(to) ? Math.max(from.length, to.length) : 0;
  const length = Math.min(Math.floor((last - first) / step) + 1, MAX_WORDS + 1);
  const values = Array.from({ length }, (_, at) => first + at * step);
  return values.map((value) => (isLetters ? String.fromCharCode(value) : String(value).padStart(width, '0')));
}

function alternatives({ text, parts }: BraceExpansionPart): string[] {
  const inside = text.slice(1, -1);
  const tokens = (parts ?? [{ type: 'Literal', text: inside }]).flatMap((part) =>
    part.type === 'Literal' ? (part.text.match(/\\?./gs) ?? []) : part.text,
  );
  const found = [''];
  let depth = 0;
  for (const token of tokens) {
    depth += Number(token === '{') - Number(token === '}');
    if (token === ',' && !depth) found.push('');
    else found[found.length - 1] += token;
  }
  return found.length > 1 ? found : (expandRange(inside) ?? [`\\{${inside}\\}`]);
}

function parseWords(text: string): Word[] {
  const command = parse(`: ${text}`).commands[0]?.command;
  return command?.type === 'Command' ? command.args.filter((arg) => arg.type === 'Word') : [];
}

/** The words that `a{b,c}` expands to, and whether there were too many to return them all. */
export function expandBraces(word: Word): { words: Word[]; isTruncated: boolean } {
  const [words, pending]: [Word[], Word[]] = [[], [word]];
  let count = 0;
  for (let next = pending.pop(); next; next = pending.pop()) {
    const parts = next.parts ?? [];
    const at = parts.findIndex(({ type }) => type === 'BraceExpansion');
    const brace = parts[at];
    if (brace?.type !== 'BraceExpansion') {
      words.push(next);
      continue;
    }
    if (count > MAX_WORDS || next.text.length > MAX_WORD_LENGTH) return { words, isTruncated: true };
    const [before, after] = [parts.slice(0, at), parts.slice(at + 1)].map((side) =>
      side.map(({ text }) => text).join(''),
    );
    const results = alternatives(brace).flatMap((choice) => parseWords(before + choice + after));
    count += results.length;
    pending.push(...results.reverse());
  }
  return { words, isTruncated: count > MAX_WORDS };
}
