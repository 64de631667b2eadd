// What a simple `sed -i` makes of a file. It knows `s`, `d`, and `a`, `i` and `c` on one line, each with one address.

import { parseProgramArgs } from '../../src/effects/parse-args.ts';
import { splitLines } from '../../src/shared/text.ts';

const COMMAND =
  /^[\s;]*(?:(?<line>\d+|\$)|\/(?<address>(?:[^/\\]|\\.)+)\/)?\s*(?:s(?<mark>[^\w\s\\])(?<from>(?:(?!\k<mark>)[^\\]|\\.)+)\k<mark>(?<to>(?:(?!\k<mark>)[^\\]|\\.)*)\k<mark>(?<all>g?)|(?<drop>d)|(?<place>[aic])\s*\\?\n?(?<text>.*))\s*(?:[;\n]|$)/;

type Step = (line: string, number: number, isLast: boolean) => string[];

/** Throws for a repeated group, which could take for ever to match. */
function regExpOf(source: string, isExtended: boolean, flags = ''): RegExp {
  const swap = (token: string) => (token.length === 1 ? `\\${token}` : token.replace(/^\\(?=[(){}+?|])/, ''));
  const spelled = source.replaceAll('[:space:]', '\\s').replace(/\\.|[(){}+?|]/g, (it) => (isExtended ? it : swap(it)));
  if (/\)[*+{]/.test(spelled) || spelled.split(/[*+]/).length > 4) throw new SyntaxError('too slow');
  return new RegExp(spelled, flags);
}

const filledIn = (text: string, groups: string[]): string =>
  text.replace(/&|\\(.)/g, (_, char = '0') =>
    /\d/.test(char) ? (groups[Number(char)] ?? '') : char === 'n' ? '\n' : char,
  );

function stepOf(
  { line, address, from, to = '', all, drop, place, text = '' }: Record<string, string | undefined>,
  isExtended: boolean,
): Step {
  const [selects, finds] = [address && regExpOf(address, isExtended), from && regExpOf(from, isExtended, all)];
  const added = text.replace(/\\(.)/g, (_, char) => (char === 'n' ? '\n' : char));
  return (it, number, isLast) => {
    const isChosen = selects ? selects.test(it) : !line || (line === '$' ? isLast : Number(line) === number);
    if (!isChosen) return [it];
    if (finds) return [it.replace(finds, (...groups) => filledIn(to, groups))];
    return drop ? [] : place === 'a' ? [it, added] : place === 'i' ? [added, it] : [added];
  };
}

/** Undefined for a script that is not that simple. */
export function simulateSed(args: string[], before: string): string | undefined {
  const given = args.filter((arg, at) => !(args[at - 1] === '-i' && /^(\.\w+)?$/.test(arg)));
  const options = parseProgramArgs(given, { withValue: '-e --expression -f --file', attached: '-i --in-place' });
  if (!options.has('-i --in-place') || options.has('-f --file -n --quiet -z')) return undefined;
  const scripts = options.has('-e --expression') ? options.values('-e --expression') : options.operands.slice(0, 1);
  const steps: Step[] = [];
  try {
    for (let rest = scripts.join('\n'); rest.trim(); ) {
      const found = COMMAND.exec(rest);
      if (!found?.groups) return undefined;
      steps.push(stepOf(found.groups, options.has('-E -r --regexp-extended')));
      rest = rest.slice(found[0].length);
    }
  } catch {
    return undefined;
  }
  const edited = splitLines(before).flatMap((line, at, all) =>
    steps.reduce((so, step) => so.flatMap((it) => step(it, at + 1, at === all.length - 1)), [line]),
  );
  return edited.map((line) => `${line}\n`).join('');
}
