import { UNKNOWN } from '../call.ts';
import { glob } from '../glob.ts';
import { writtenScript } from '../programs/shells.ts';
import { hide } from '../streams.ts';
import type { Cmdlet } from './cmdlet.ts';
import { FILE_CMDLETS } from './file-cmdlets.ts';
import { FLOW_CMDLETS } from './flow-cmdlets.ts';
import { type Argument, Bound } from './parameters.ts';
import { PATH_CMDLETS } from './path-cmdlets.ts';
import { blockOf, type Item, joined, type Session, textOf } from './session.ts';
import { runFunction, runText } from './statements.ts';
import { bareText, type Part, type Token } from './tokenize.ts';
import { valueOfWord } from './words.ts';

/** An argument as a cmdlet takes it, and as a native program does. */
interface Given extends Argument {
  words: string[];
}

/** What flows into a command, and where among the effects its pipeline began. */
export interface Feed {
  input?: Item[];
  start: number;
}

const CMDLETS = new Map<string, [name: string, Cmdlet]>(
  Object.entries({ ...FILE_CMDLETS, ...PATH_CMDLETS, ...FLOW_CMDLETS }).flatMap(([name, cmdlet]) =>
    [name.toLowerCase(), cmdlet.aliases, cmdlet.natives]
      .flatMap((list) => list?.split(' ') ?? [])
      .map((typed) => [typed, [name, cmdlet]]),
  ),
);

/** A native program gets wildcards expanded, and a relative path in either spelling means the same. */
function nativeWords(word: Part[], value: Item[], session: Session): string[] {
  return value.map(textOf).flatMap((text) => {
    const path =
      /^[\w.~*/\\-]+$/.test(text) && (bareText(word) || /\\[^\\]*\.\w+$/.test(text)) ? session.path(text) : text;
    const matches = bareText(word) && /[*?]/.test(path) ? glob(path, session.call) : [];
    return matches.length ? matches : path;
  });
}

async function argumentsOf(tokens: Token[], session: Session): Promise<Given[]> {
  const args: Given[] = [];
  for (const [at, word] of tokens.entries()) {
    if (word === '=') args.push({ value: [word], words: [word] });
    if (typeof word === 'string') continue;
    const value = await valueOfWord(word, session);
    const words = nativeWords(word, value, session);
    const [first] = word;
    const last = args.at(-1);
    const [, name, attached] = (first?.type === 'bare' && /^-([a-z]\w*)(?::(.*))?$/is.exec(joined(value))) || [];
    if (first?.type === 'splat' && value[0] instanceof Map) {
      args.push(...[...value[0]].map(([name, value]) => ({ name, value, words: [`-${name}:${joined(value)}`] })));
    } else if (tokens[at - 1] === ',' && last) {
      last.value = [...(last.value ?? []), ...value];
      last.words = [[...last.words, ...words].join(',')];
    } else args.push(name ? { name, value: attached ? [attached] : undefined, words } : { value, words });
  }
  return args;
}

export function hideReads({ shell }: Session, start: number): void {
  hide(shell.earlier.slice(start).filter((effect) => effect.kind === 'read'));
}

/** Runs a script block, a function, a cmdlet, a script or a native program. */
export async function runCommand([head, ...rest]: Token[], session: Session, { input, start }: Feed): Promise<Item[]> {
  const [command] = typeof head === 'object' ? await valueOfWord(head, session) : [];
  const args = await argumentsOf(rest, session);
  const typed = textOf(command);
  const body = blockOf(command) ?? session.functions.get(typed.toLowerCase());
  if (body) return runFunction(body, args, session);

  const words = args.flatMap((arg) => arg.words).filter((word) => word !== '--%');
  const [name, cmdlet] = CMDLETS.get(typed.toLowerCase()) ?? [];
  const given = cmdlet && new Bound(args, cmdlet);
  const isNative = cmdlet?.natives?.split(' ').includes(typed) && (given?.misspelled || given?.extra.length);
  if (name && cmdlet && given && !isNative) {
    const path = session.shell.disk.real(session.cwd ?? session.shell.locate('.') ?? '/');
    session.shell.emit({ kind: 'run', path, name, argv: [name, ...words], opaque: false });
    if (given.isOn('WhatIf')) return [];
    if (cmdlet.swallows) hideReads(session, start);
    const output = await cmdlet.run({ session, given, input });
    return Array.isArray(output) ? output : [];
  }
  const script = /\.ps1$/i.test(typed) ? await writtenScript(session.call, session.path(typed)) : undefined;
  if (script !== undefined) return runText(script, session);
  await session.spawn([session.path(typed), ...words], { input });
  return [UNKNOWN];
}
