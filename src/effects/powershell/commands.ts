import { newScriptText } from '../file-effects.ts';
import { glob } from '../glob.ts';
import { markUnseen } from '../lazy-text.ts';
import { UNKNOWN } from '../program-call.ts';
import type { Cmdlet } from './cmdlet.ts';
import { valueOfWord } from './expressions.ts';
import { FILE_CMDLETS } from './file-cmdlets.ts';
import { FLOW_CMDLETS } from './flow-cmdlets.ts';
import { BoundParameters, type CmdletArgument } from './parameters.ts';
import { PATH_CMDLETS } from './path-cmdlets.ts';
import { itemText, joinItems, type PipelineItem, type PowerShellSession, scriptBlockOf } from './session.ts';
import { runFunction, runPowerShellScript } from './statements.ts';
import { bareText, type PowerShellToken, type PowerShellWordPart } from './tokenize.ts';

/** An argument in both forms: as a cmdlet binds it, and as the `words` that a native program receives. */
interface Argument extends CmdletArgument {
  words: string[];
}

/** A command's piped input, and the index of its pipeline's first effect. */
export interface PipelineInput {
  input?: PipelineItem[];
  firstEffectIndex: number;
}

const CMDLETS = new Map<string, [name: string, Cmdlet]>(
  Object.entries({ ...FILE_CMDLETS, ...PATH_CMDLETS, ...FLOW_CMDLETS }).flatMap(([name, cmdlet]) =>
    [name.toLowerCase(), cmdlet.aliases, cmdlet.windowsOnlyAliases]
      .flatMap((list) => list?.split(' ') ?? [])
      .map((typed) => [typed, [name, cmdlet]]),
  ),
);

/** The words that a native program receives: wildcards are expanded, and backslashes in paths become slashes. */
function nativeWords(word: PowerShellWordPart[], value: PipelineItem[], session: PowerShellSession): string[] {
  return value.map(itemText).flatMap((text) => {
    const isPath = /^[\w.~*/\\-]+$/.test(text) && (bareText(word) || /\\[^\\]*\.\w+$/.test(text));
    const path = isPath ? session.normalizePath(text) : text;
    const matches = bareText(word) && /[*?]/.test(path) ? glob(path, session.call) : [];
    return matches.length ? matches : path;
  });
}

async function argumentsOf(tokens: PowerShellToken[], session: PowerShellSession): Promise<Argument[]> {
  const args: Argument[] = [];
  for (const [at, word] of tokens.entries()) {
    if (word === '=') args.push({ value: [word], words: [word] });
    if (typeof word === 'string') continue;
    const value = await valueOfWord(word, session);
    const words = nativeWords(word, value, session);
    const [first] = word;
    const last = args.at(-1);
    const [, name, attached] = (first?.type === 'bare' && /^-([a-z]\w*)(?::(.*))?$/is.exec(joinItems(value))) || [];
    if (first?.type === 'splat' && value[0] instanceof Map) {
      args.push(...[...value[0]].map(([name, value]) => ({ name, value, words: [`-${name}:${joinItems(value)}`] })));
    } else if (tokens[at - 1] === ',' && last) {
      last.value = [...(last.value ?? []), ...value];
      last.words = [[...last.words, ...words].join(',')];
    } else args.push(name ? { name, value: attached ? [attached] : undefined, words } : { value, words });
  }
  return args;
}

/** Runs a script block, a function, a cmdlet, a script or a native program. */
export async function runPowerShellCommand(
  [head, ...rest]: PowerShellToken[],
  session: PowerShellSession,
  { input, firstEffectIndex }: PipelineInput,
): Promise<PipelineItem[]> {
  const [command] = typeof head === 'object' ? await valueOfWord(head, session) : [];
  const args = await argumentsOf(rest, session);
  const typed = itemText(command);
  const body = scriptBlockOf(command) ?? session.functions.get(typed.toLowerCase());
  if (body) return runFunction(body, args, session);

  const words = args.flatMap((arg) => arg.words).filter((word) => word !== '--%');
  const [name, cmdlet] = CMDLETS.get(typed.toLowerCase()) ?? [];
  const parameters = cmdlet && new BoundParameters(args, cmdlet);
  const isNative =
    cmdlet?.windowsOnlyAliases?.split(' ').includes(typed) &&
    (parameters?.hasUnknownParameter || parameters?.unbound.length);
  if (name && cmdlet && parameters && !isNative) {
    const path = session.hostCall.disk.realPath(session.cwd ?? session.hostCall.locate('.') ?? '/');
    session.hostCall.emit({ kind: 'run', path, name, argv: [name, ...words], opaque: false });
    if (parameters.isOn('WhatIf')) return [];
    if (cmdlet.hidesInput) markUnseen(session.hostCall.earlierEffects.slice(firstEffectIndex));
    const output = await cmdlet.run({ session, parameters, input });
    return Array.isArray(output) ? output : [];
  }
  const script = /\.ps1$/i.test(typed) ? await newScriptText(session.call, session.normalizePath(typed)) : undefined;
  if (script !== undefined) return runPowerShellScript(script, session);
  await session.spawn([session.normalizePath(typed), ...words], { input });
  return [UNKNOWN];
}
