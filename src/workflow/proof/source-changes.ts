import { getOrCompute } from '../../shared/lazy.ts';
import { type Difference, diffLists, diffPieces, isSubsequence, keyOf } from '../../shared/parsing/syntax/compare.ts';
import { declaredNames } from '../../shared/parsing/syntax/names.ts';
import type { SyntaxNode } from '../../shared/parsing/syntax/node.ts';
import { languageOf, parseSource, type SyntaxTree } from '../../shared/parsing/syntax/parse.ts';
import { type Piece, piecesOf, piecesOfText } from '../../shared/parsing/syntax/pieces.ts';
import type { Token } from '../../shared/parsing/syntax/tokens.ts';
import { sample } from '../../shared/text.ts';

/** A source file that differs between the base and the branch. A side is undefined where the file does not exist. */
export interface SourceFileChange {
  path: string;
  before?: string;
  after?: string;
}

export interface ChangedFunction {
  file: string;
  /** With its class or receiver, as in `Cart.total`. */
  name: string;
  line: number;
  isNew: boolean;
  /** The whole text of the branch's file, with this function made to return at once. */
  emptied(): string;
}

export interface SourceChanges {
  /** `none` if every syntax tree is as it was, and `deletion` if code was only removed. */
  kind: 'none' | 'deletion' | 'behaviour';
  functions: ChangedFunction[];
  /** Sentences on the changes that no emptied function can test, such as those outside any function. */
  notTried: string[];
  /** Names that only the branch declares, and names that only the base declares, in these files. */
  addedNames: ReadonlySet<string>;
  removedNames: ReadonlySet<string>;
  /** Every name that either side declares in these files. */
  declaredNames: ReadonlySet<string>;
}

interface Version {
  exists: boolean;
  pieces: Piece[];
  names: string[];
}

/** Once `cancelMoves` has run, `added` and `removed` hold nothing that only went from one file to another. */
interface ComparedFile extends Difference<Piece> {
  path: string;
  before: Version;
  after: Version;
}

/** Compares the syntax trees of the changed source files: what kind of change it is, and which functions hold it. */
export async function analyseSourceChanges(changes: readonly SourceFileChange[]): Promise<SourceChanges> {
  const files: ComparedFile[] = [];
  for (const change of changes) files.push(await compareFile(change));
  const moved = cancelMoves(files);
  const before = new Set(files.flatMap((file) => file.before.names));
  const after = new Set(files.flatMap((file) => file.after.names));
  return {
    kind: kindOf(files, moved),
    functions: changedFunctions(files),
    notTried: files.flatMap((file) => notTriedIn(file) ?? []),
    addedNames: new Set([...after].filter((name) => !before.has(name))),
    removedNames: new Set([...before].filter((name) => !after.has(name))),
    declaredNames: new Set([...before, ...after]),
  };
}

async function compareFile({ path, before: oldText, after: newText }: SourceFileChange): Promise<ComparedFile> {
  const oldTree = await parseSource({ path, text: oldText ?? '' });
  const newTree = await parseSource({ path, text: newText ?? '' });
  // An error that the base had too is syntax that the grammar lacks, and the rest of the tree is still of use.
  const errors = newTree?.errors.filter((error) => !oldTree?.errors.includes(error));
  const isParsed = oldTree && (newText === undefined ? oldTree.errors : errors)?.length === 0;
  const version = (text: string | undefined, tree: SyntaxTree | undefined): Version => ({
    exists: text !== undefined,
    pieces: isParsed && tree ? piecesOf(tree) : piecesOfText(text ?? ''),
    names: tree ? [...declaredNames(tree)] : [],
  });
  const [before, after] = [version(oldText, oldTree), version(newText, newTree)];
  return { path, before, after, ...diffPieces(before.pieces, after.pieces) };
}

/** Takes each piece that left one file and entered another out of both differences. Returns the arrivals. */
function cancelMoves(files: ComparedFile[]): Set<Piece> {
  const departures = new Map<string, { from: ComparedFile; piece: Piece }[]>();
  for (const from of files)
    for (const piece of from.removed) getOrCompute(departures, keyOf(piece), () => []).push({ from, piece });
  const [arrived, left] = [new Set<Piece>(), new Set<Piece>()];
  for (const to of files) {
    for (const piece of to.added) {
      // One file dropping an import that another gains is no move, unless the whole file moved.
      const isMove = (from: ComparedFile) =>
        from !== to && (piece.kind !== 'link' || (!from.after.exists && !to.before.exists));
      const source = departures.get(keyOf(piece))?.find((other) => !left.has(other.piece) && isMove(other.from));
      // Code that takes the place of other code changes this file, wherever it came from.
      if (!source || (to.before.exists && replaces(to, piece))) continue;
      arrived.add(piece);
      left.add(source.piece);
    }
  }
  for (const file of files) {
    file.added = file.added.filter((piece) => !arrived.has(piece));
    file.removed = file.removed.filter((piece) => !left.has(piece));
  }
  return arrived;
}

const namesakes = (pieces: Piece[], { kind, name }: Piece) =>
  pieces.filter((other) => other.kind === kind && other.name === name);

const replaces = (file: ComparedFile, piece: Piece) => namesakes(file.removed, piece).length > 0;

/** The earlier versions of a piece: in its own file, or else among what other files lost. */
function earlierVersions(piece: Piece, file: ComparedFile, files: ComparedFile[]): Piece[] {
  const own = namesakes(file.removed, piece);
  return own.length ? own : files.flatMap(({ removed }) => namesakes(removed, piece));
}

const tokensIn = (pieces: Piece[]): Token[] => pieces.flatMap(({ tokens }) => tokens);

function kindOf(files: ComparedFile[], moved: Set<Piece>): SourceChanges['kind'] {
  // Imports and exports have to follow code that moves.
  const counts = (piece: Piece) => piece.kind !== 'link' || !moved.size;
  if (!files.some(({ added, removed }) => added.some(counts) || removed.some(counts))) return 'none';
  return files.every((file) => onlyLostCode(file, files, moved, counts)) ? 'deletion' : 'behaviour';
}

function onlyLostCode(file: ComparedFile, files: ComparedFile[], moved: Set<Piece>, counts: (piece: Piece) => boolean) {
  const checked = new Set<string>();
  return file.added.filter(counts).every((piece) => {
    if (piece.kind === 'link') return false;
    if (checked.has(`${piece.kind} ${piece.name}`)) return true;
    checked.add(`${piece.kind} ${piece.name}`);
    // Pieces of one name are compared together, so that to reorder them is no deletion.
    const now = namesakes(file.after.pieces, piece).filter((other) => !moved.has(other));
    const old = file.before.exists
      ? namesakes(file.before.pieces, piece)
      : files.flatMap(({ after, removed }) => (after.exists ? [] : namesakes(removed, piece)));
    return isSubsequence(tokensIn(now), tokensIn(old));
  });
}

function changedFunctions(files: ComparedFile[]): ChangedFunction[] {
  const functionsIn = (pieces: Piece[]) => pieces.filter(({ kind }) => kind === 'function');
  const unchanged = new Set(files.flatMap(({ before }) => functionsIn(before.pieces).map(keyOf)));
  return files.flatMap((file) =>
    functionsIn(file.added)
      .flatMap((piece) => {
        const { name, line, emptied } = piece;
        if (!emptied || (unchanged.has(keyOf(piece)) && !replaces(file, piece))) return [];
        return { file: file.path, name, line, isNew: !earlierVersions(piece, file, files).length, emptied };
      })
      .sort((a, b) => a.line - b.line),
  );
}

function notTriedIn({ path, added, removed }: ComparedFile): string | undefined {
  if (added.some(({ kind }) => kind === 'lines')) {
    const reason = languageOf(path) ? 'strut could not parse it' : 'strut has no grammar for it';
    return `No function in ${path} was emptied: ${reason}.`;
  }
  const statementsIn = (pieces: Piece[]) => tokensIn(pieces.filter(({ kind }) => kind === 'statement'));
  const tokens = diffLists(statementsIn(removed), statementsIn(added), ({ text }) => text).added;
  const lines = [...new Set(tokens.flatMap(({ node }) => (node && !isFrame(node) ? node.line : [])))];
  if (!lines.length) return undefined;
  return `${path} changed outside any function, at ${lines.length > 1 ? 'lines' : 'line'} ${sample(rangesOf(lines), 5)}.`;
}

/** Brackets, and the head of a class, which only hold the code that is inside them. */
const isFrame = ({ type, parent, source }: SyntaxNode): boolean =>
  /^[(){}[\];]$/.test(type) ||
  /modifier/.test(parent?.type ?? '') ||
  !!parent?.is(...(languageOf(source.path)?.classes ?? []));

/** 1, 2, 3 and 7 give "1-3" and "7". */
function rangesOf(lines: number[]): string[] {
  const all = new Set(lines);
  const ends = lines.filter((line) => !all.has(line + 1));
  return lines
    .filter((line) => !all.has(line - 1))
    .map((start, at) => (start === ends[at] ? `${start}` : `${start}-${ends[at]}`));
}
