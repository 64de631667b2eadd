// One use of a name that the other side's code lacks keeps a whole test file from loading there. That would make
// every test in it "fail", and so let a weakened test hide beside an honest one. This takes such uses out.
import { diffArrays } from 'diff';
import { findTestCases } from '../../project/repo/tests/test-cases.ts';
import { splitLines } from '../../shared/text.ts';
import { mentions } from './mentions.ts';

/** A whole test case, or one line outside any. */
interface Piece {
  text: string;
  isCase: boolean;
}

function piecesOf(path: string, text: string): Piece[] {
  const lines = splitLines(text);
  const cases = findTestCases(path, text);
  const pieces: Piece[] = [];
  for (let line = 1; line <= lines.length; line++) {
    const ends = cases.flatMap(({ firstLine, lastLine }) => (firstLine === line ? lastLine : []));
    const last = Math.max(line, ...ends);
    pieces.push({ text: lines.slice(line - 1, last).join('\n'), isCase: ends.length > 0 });
    line = last;
  }
  return pieces;
}

/** Go does not compile a file with an unused import. */
const withoutUnusedGoImports = (text: string): string =>
  text.replace(/^(?:\t|import )(?:(\w+) )?"(?:[^"\n]*\/)?(\w+)"$/gm, (line, alias, last) =>
    alias === '_' || /^v\d+$/.test(last) || text.includes(`${alias ?? last}.`) ? line : '',
  );

/** `text` without the cases that use `names`. Its other lines that use them are replaced with those of `other`. */
export function withoutUsesOf(names: ReadonlySet<string>, path: string, text: string, other: string): string {
  const changes = diffArrays(piecesOf(path, text), piecesOf(path, other), { comparator: (a, b) => a.text === b.text });
  const isUse = (piece: Piece) => mentions(names, piece.text);
  const isLine = (piece: Piece) => !piece.isCase;
  const kept = changes.flatMap(({ value, added, removed }, at) => {
    if (added) return [];
    const usable = value.filter((piece) => isLine(piece) || !isUse(piece));
    if (!removed || !value.filter(isLine).some(isUse)) return usable;
    const replacement = changes[at + 1]?.added ? (changes[at + 1]?.value ?? []) : [];
    return [...replacement.filter(isLine), ...usable.filter(({ isCase }) => isCase)];
  });
  const joined = `${kept.map((piece) => piece.text).join('\n')}\n`;
  return path.endsWith('.go') ? withoutUnusedGoImports(joined) : joined;
}
