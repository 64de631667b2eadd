import { join, posix } from 'node:path';
import { type Call, type Program, UNKNOWN } from '../call.ts';
import { deleteFile, inFolder, writeFile } from './files.ts';
import { expressionOf, type Found, type Test } from './find-expression.ts';
import { NAME_END } from './printers.ts';

const MAX_RUNS = 2000;
const UNFILTERED = /^(-(mindepth \d|depth|xdev|type f|print) )*-delete( -print)?$/;

interface Action {
  name: string;
  words: string[];
  found: Found[];
}

/** Tests everything beneath the starting points. False if something may have been missed. */
function search(call: Call, starts: string[], terms: string[], test: Test): boolean {
  const limit = (name: string) => (terms.includes(name) ? Number(terms[terms.indexOf(name) + 1]) : undefined);
  const [least = 0, most = Number.POSITIVE_INFINITY] = [limit('-mindepth'), limit('-maxdepth')];
  let isComplete = true;
  const visit = (word: string, path: string, depth: number) => {
    const entry = call.disk.entry(path);
    if (!entry) return;
    const found: Found = { word, path, entry };
    if (depth >= least && test(found) === undefined) isComplete = false;
    if (entry.type !== 'folder' || found.isPruned || depth >= most) return;
    for (const name of call.disk.listForWalk(path)) visit(inFolder(word, name), join(path, name), depth + 1);
  };
  for (const word of starts) {
    const path = call.locate(word);
    if (path && call.disk.at(path)) visit(word, call.disk.place(path), 0);
    else isComplete = false;
  }
  return isComplete && !call.disk.isExhausted;
}

async function execute(call: Call, { name, words }: Action, files: string[]): Promise<void> {
  const command = words.slice(0, -1);
  const isLocal = name.endsWith('dir');
  if (words.at(-1) === '+' && !isLocal) {
    return files.length ? call.spawn([...command.slice(0, -1), ...files]) : undefined;
  }
  if (files.length > MAX_RUNS) call.markOpaque();
  for (const file of files.slice(0, MAX_RUNS)) {
    const [cwd, word] = isLocal ? [posix.dirname(file), `./${posix.basename(file)}`] : [undefined, file];
    await call.spawn(
      command.map((part) => part.replaceAll('{}', () => word)),
      { cwd },
    );
  }
}

export const find: Program = async (call) => {
  const args = call.args.filter((arg, at) => at > 0 || !/^-[HLPE]$/.test(arg));
  const first = args.findIndex((arg) => /^[-(!]/.test(arg));
  const [named, terms] = first < 0 ? [args, []] : [args.slice(0, first), args.slice(first)];
  const starts = named.length ? named : ['.'];
  if (UNFILTERED.test(terms.join(' '))) {
    for (const word of starts) deleteFile(call, word, true);
    return;
  }
  const actions: Action[] = [];
  const gather = (name: string, words: string[]): Test => {
    const action: Action = { name, words, found: [] };
    actions.push(action);
    return (found) => action.found.push(found) > 0;
  };
  const expression = expressionOf(terms, call, (word, rest) => {
    if (/^-(print0?|delete|ls)$/.test(word)) return gather(word, []);
    if (/^-(printf|fprint0?|fls)$/.test(word)) return gather(word, rest.splice(0, 1));
    if (!/^-(exec|ok)(dir)?$/.test(word)) return undefined;
    const end = rest.findIndex((part, at) => part === ';' || (part === '+' && rest[at - 1] === '{}'));
    return gather(word, rest.splice(0, end + 1));
  });
  const print = actions.length ? undefined : gather('-print', []);
  const test: Test = print ? (found) => expression(found) && print(found) : expression;

  // Most searches only print, and nothing reads what they print: those never walk the disk.
  let isComplete: boolean | undefined;
  const filesOf = ({ found }: Action) => {
    isComplete ??= search(call, starts, terms, test);
    return [...found.map(({ word }) => word), ...(isComplete ? [] : [UNKNOWN])];
  };
  for (const action of actions) {
    const { name, words } = action;
    const end = name === '-print0' ? NAME_END : '\n';
    if (name === '-delete') for (const word of filesOf(action)) deleteFile(call, word);
    else if (/^-(exec|ok)/.test(name)) await execute(call, action, filesOf(action));
    else if (name.startsWith('-f')) writeFile(call, words[0] ?? '');
    else
      call.print(async () =>
        /^-print0?$/.test(name)
          ? filesOf(action)
              .map((word) => word + end)
              .join('')
          : undefined,
      );
  }
};
