// What a simple `sed -i` makes of a file. It knows `s`, `d`, and `a`, `i` and `c` on one line, each with one address.

const COMMAND =
  /^[\s;]*(?:(?<line>\d+|\$)|\/(?<address>(?:[^/\\]|\\.)+)\/)?\s*(?:s(?<mark>[^\w\s\\])(?<from>(?:(?!\k<mark>)[^\\]|\\.)+)\k<mark>(?<to>(?:(?!\k<mark>)[^\\]|\\.)*)\k<mark>(?<all>g?)|(?<drop>d)|(?<place>[aic])\s*\\?\n?(?<text>.*))\s*(?:[;\n]|$)/;

/** Gives the line afterwards, none if it is deleted, and the text to print around it. */
type Step = (line: string, number: number, isLast: boolean) => { line?: string; before?: string; after?: string };

/** Throws for what JavaScript would read in another way, and for a repeated group, which could take for ever to match. */
function regExpOf(source: string, isExtended: boolean, flags = ''): RegExp {
  const swap = (token: string) => (token.length === 1 ? `\\${token}` : token.replace(/^\\(?=[(){}+?|])/, ''));
  const spelled = source
    .replaceAll('[:space:]', '\\s')
    .replace(/\\[<>]/g, '\\b')
    .replace(/\\.|[(){}+?|]/g, (it) => (isExtended ? it : swap(it)));
  if (/\[:|\[\^?\]|\\[dDpuk`']|[*+?(]\?/.test(spelled)) throw new SyntaxError('not the same in sed');
  if (/\)[*+{]/.test(spelled) || spelled.split(/[*+]/).length > 3) throw new SyntaxError('too slow');
  return new RegExp(spelled, `s${flags}`);
}

const unescaped = (char: string): string => ({ n: '\n', t: '\t', r: '\r' })[char] ?? char;

const filledIn = (text: string, groups: string[]): string =>
  text.replace(/&|\\(.)/g, (_, char = '0') => (/\d/.test(char) ? (groups[Number(char)] ?? '') : unescaped(char)));

function stepOf(
  { line, address, from, to = '', all, drop, place, text = '' }: Record<string, string | undefined>,
  isExtended: boolean,
): Step {
  const [selects, finds] = [address && regExpOf(address, isExtended), from && regExpOf(from, isExtended, all)];
  if (/\\[ULulEx]/.test(to)) throw new SyntaxError('changes case');
  const added = `${text.replace(/\\(.)/g, (_, char) => unescaped(char))}\n`;
  return (it, number, isLast) => {
    const isChosen = selects ? selects.test(it) : !line || (line === '$' ? isLast : Number(line) === number);
    if (!isChosen) return { line: it };
    if (finds) return { line: it.replace(finds, (...groups) => filledIn(to, groups)) };
    if (drop) return {};
    return place === 'a' ? { line: it, after: added } : { line: place === 'i' ? it : undefined, before: added };
  };
}

/** A longer line could take too long to match. */
const MAX_LINE = 2000;

/** What the script makes of a file's text. Either is undefined if the script or the text is not that simple. */
export function sedEdit(script: string, isExtended: boolean): ((text: string) => string | undefined) | undefined {
  const steps: Step[] = [];
  try {
    for (let rest = script; rest.trim(); ) {
      const found = COMMAND.exec(rest);
      if (!found?.groups) return undefined;
      steps.push(stepOf(found.groups, isExtended));
      rest = rest.slice(found[0].length);
    }
  } catch {
    return undefined;
  }
  return (text) => {
    const lines = text ? text.replace(/\n$/, '').split('\n') : [];
    if (lines.some(({ length }) => length > MAX_LINE)) return undefined;
    const edited = lines.map((line, at) => {
      let [current, before, after] = [line as string | undefined, '', ''];
      for (const step of steps) {
        if (current === undefined) break;
        const result = step(current, at + 1, at === lines.length - 1);
        [current, before, after] = [result.line, before + (result.before ?? ''), after + (result.after ?? '')];
      }
      const ending = at < lines.length - 1 || text.endsWith('\n') || after ? '\n' : '';
      return before + (current === undefined ? '' : current + ending) + after;
    });
    return edited.join('');
  };
}
