import { join, posix } from 'node:path';
import { isWithin } from '../../shared/files.ts';
import { emitDelete, emitWrite, joinUnlessAbsolute, realPathForArg, withinLimit } from '../file-effects.ts';
import { asLines, NUL_PLACEHOLDER } from '../lazy-text.ts';
import { type ProgramCall, type ProgramHandler, UNKNOWN } from '../program-call.ts';
import { type FindCandidate, type FindPredicate, parseFindExpression } from './find-expression.ts';
import { isSweep, splitFindArgs } from './find-sweeps.ts';

/** Matches outside the repositories that a search starts in. The gates check each folder or repository there on its own. */
const MAX_OUTSIDE = 100;

interface Action {
  name: string;
  words: string[];
  found: FindCandidate[];
}

/** Applies `test` to everything under the starting points. False if something may have been missed. */
function search(call: ProgramCall, starts: string[], terms: string[], test: FindPredicate): boolean {
  const limit = (name: string) => (terms.includes(name) ? Number(terms[terms.indexOf(name) + 1]) : undefined);
  const [minDepth = 0, maxDepth = Number.POSITIVE_INFINITY] = [limit('-mindepth'), limit('-maxdepth')];
  let isComplete = true;
  const visit = (word: string, path: string, depth: number) => {
    const entry = call.disk.lookupNoFollow(path);
    if (!entry) return;
    const found: FindCandidate = { word, path, entry };
    if (depth >= minDepth && test(found) === undefined) isComplete = false;
    if (entry.type !== 'folder' || found.isPruned || depth >= maxDepth) return;
    for (const name of call.disk.listLargeFoldersLast(path))
      visit(joinUnlessAbsolute(word, name), join(path, name), depth + 1);
  };
  for (const word of starts) {
    const path = call.locate(word);
    if (path && call.disk.lookup(path)) visit(word, call.disk.realPathNoFollow(path), 0);
    else isComplete = false;
  }
  return isComplete && !call.disk.hitListingLimit;
}

function withFewOutside(call: ProgramCall, starts: string[], found: FindCandidate[]): FindCandidate[] {
  if (found.length <= MAX_OUTSIDE) return found;
  const folders = ['.', ...starts].flatMap((word) => realPathForArg(call, word) ?? []);
  const roots = [...new Set(folders.flatMap((folder) => call.worktreeAt(folder)?.root ?? []))];
  let outside = 0;
  return found.filter(({ path }) => roots.some((root) => isWithin(root, path)) || ++outside <= MAX_OUTSIDE);
}

async function execute(call: ProgramCall, { name, words }: Action, files: string[]): Promise<void> {
  const command = words.slice(0, -1);
  const runsInFolder = name.endsWith('dir');
  if (words.at(-1) === '+' && !runsInFolder) {
    return files.length ? call.spawn([...command.slice(0, -1), ...files]) : undefined;
  }
  for (const file of withinLimit(call, files)) {
    const [cwd, word] = runsInFolder ? [posix.dirname(file), `./${posix.basename(file)}`] : [undefined, file];
    const argv = command.map((part) => part.replaceAll('{}', () => word));
    await call.spawn(argv, { cwd });
  }
}

export const find: ProgramHandler = async (call) => {
  const { starts, terms } = splitFindArgs(call.args);
  if (isSweep(call, { starts, terms })) {
    for (const word of starts) emitDelete(call, word, true);
    return;
  }
  const actions: Action[] = [];
  const addAction = (name: string, words: string[]): FindPredicate => {
    const action: Action = { name, words, found: [] };
    actions.push(action);
    return (found) => action.found.push(found) > 0;
  };
  const expression = parseFindExpression(terms, call, (word, rest) => {
    if (/^-(print0?|delete|ls)$/.test(word)) return addAction(word, []);
    if (/^-(printf|fprint0?|fls)$/.test(word)) return addAction(word, rest.splice(0, 1));
    if (!/^-(exec|ok)(dir)?$/.test(word)) return undefined;
    const end = rest.findIndex((part, at) => part === ';' || (part === '+' && rest[at - 1] === '{}'));
    return addAction(word, rest.splice(0, end + 1));
  });
  const print = actions.length ? undefined : addAction('-print', []);
  const test: FindPredicate = print ? (found) => expression(found) && print(found) : expression;

  // The disk is walked lazily: most searches only print, and no other command uses their output.
  let isComplete: boolean | undefined;
  const filesOf = ({ found }: Action) => {
    isComplete ??= search(call, starts, terms, test);
    const kept = withFewOutside(call, starts, found);
    return [...kept.map(({ word }) => word), ...(isComplete && kept.length === found.length ? [] : [UNKNOWN])];
  };
  for (const action of actions) {
    const { name, words } = action;
    const end = name === '-print0' ? NUL_PLACEHOLDER : '\n';
    if (name === '-delete') for (const word of filesOf(action)) emitDelete(call, word);
    else if (/^-(exec|ok)/.test(name)) await execute(call, action, filesOf(action));
    else if (name.startsWith('-f')) emitWrite(call, words[0] ?? '');
    else call.print(async () => (/^-print0?$/.test(name) ? asLines(filesOf(action), end) : undefined));
  }
};
