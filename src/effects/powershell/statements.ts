import { mapInOrder } from '../collections.ts';
import { giveTo, inputsOf, programsIn, routeOutput, type VariableUse } from '../data-flow.ts';
import type { Effect } from '../effect.ts';
import { realPathForArg } from '../file-effects.ts';
import { markUnseen } from '../lazy-text.ts';
import { isKnown, UNKNOWN } from '../program-call.ts';
import { type PipelineInput, runPowerShellCommand } from './commands.ts';
import { applyOperator, valueOfExpression, valueOfWord } from './expressions.ts';
import { writeItems } from './files.ts';
import { BoundParameters, type CmdletArgument } from './parameters.ts';
import { joinItems, type PipelineItem, type PowerShellSession } from './session.ts';
import { bareText, type PowerShellToken, splitAt, tokenizePowerShell } from './tokenize.ts';

const CONTROL = /^(if|elseif|else|for|while|do|until|switch|try|catch|finally|begin|process|end|trap)$/;
const REDIRECTION = /^([\d*]?)(>>?)(&\d)?$/;

const lastPart = (token: PowerShellToken | undefined) => (Array.isArray(token) ? token.at(-1) : undefined);

function bodyOf(token: PowerShellToken | undefined, type: 'group' | 'block'): PowerShellToken[] | undefined {
  const part = lastPart(token);
  return part?.type === type && 'body' in part ? part.body : undefined;
}

function variableOf(token: PowerShellToken | undefined): string | undefined {
  const part = lastPart(token);
  return part?.type === 'variable' ? part.text : undefined;
}

function environmentVariablesIn(token: PowerShellToken): VariableUse[] {
  // After a member, as in `$env:NAME.Length`, the word is no longer the value.
  if (typeof token === 'string' || token.some(({ type }) => type === 'member')) return [];
  return token.flatMap((part): VariableUse[] => {
    if (part.type === 'string') return environmentVariablesIn(part.parts);
    return part.type === 'variable' && /^env:/i.test(part.text) ? [{ kind: 'variable', name: part.text.slice(4) }] : [];
  });
}

export async function runPowerShellScript(text: string, session: PowerShellSession): Promise<PipelineItem[]> {
  if (!isKnown(text)) session.hostCall.markOpaque();
  return session.runUnlessRecursive(text, () => runTokens(tokenizePowerShell(text), session));
}

export const runScriptBlock = (body: PowerShellToken[], session: PowerShellSession): Promise<PipelineItem[]> =>
  session.runUnlessRecursive(body, () => runTokens(body, session));

/** Runs a list of statements. Conditions are not evaluated, so every branch is followed. */
export async function runTokens(tokens: PowerShellToken[], session: PowerShellSession): Promise<PipelineItem[]> {
  const statements = splitAt(tokens, ';', '&&', '||').flatMap(splitAfterBlocks);
  return (await mapInOrder(statements, (statement) => runStatement(statement, session))).flat();
}

/** Splits after each block statement and `param(…)`, which need no separator before the next statement. */
function splitAfterBlocks(tokens: PowerShellToken[]): PowerShellToken[][] {
  const statements: PowerShellToken[][] = [[]];
  for (const token of tokens) {
    const current = statements.at(-1) as PowerShellToken[];
    const keyword = bareText(current[0]) ?? '';
    const isComplete =
      keyword === 'param'
        ? current.length === 2
        : (CONTROL.test(keyword) || ['foreach', 'function'].includes(keyword)) && bodyOf(current.at(-1), 'block');
    if (isComplete) statements.push([token]);
    else current.push(token);
  }
  return statements;
}

async function runStatement(tokens: PowerShellToken[], session: PowerShellSession): Promise<PipelineItem[]> {
  const [first, second] = tokens;
  const keyword = bareText(first) ?? '';
  const block = bodyOf(tokens.at(-1), 'block');
  const header = bodyOf(second, 'group');
  const output: PipelineItem[][] = [];
  if (second === '=' || second === '+=') {
    const [name, value] = [variableOf(first), await session.capture(() => runStatement(tokens.slice(2), session))];
    if (name) session.set(name, second === '=' ? value : applyOperator('+', session.get(name), value));
  } else if (keyword === 'function' && block) {
    const declaration: PowerShellToken[] = [[{ type: 'bare', text: 'param' }], ...tokens.slice(2, 3)];
    session.functions.set(bareText(second) ?? '', bodyOf(tokens[2], 'group') ? [...declaration, ...block] : [...block]);
  } else if (keyword === 'foreach' && header && block) {
    for (const item of await runTokens(header.slice(2), session)) {
      session.set(variableOf(header[0]) ?? '_', [item]);
      output.push(await runScriptBlock(block, session));
    }
  } else if (CONTROL.test(keyword)) {
    if (header) await session.capture(() => runTokens(header, session));
    const body = keyword === 'switch' ? block?.flatMap((arm) => [...(bodyOf(arm, 'block') ?? []), ';']) : block;
    if (body) return runScriptBlock(body, session);
  } else if (['return', 'throw', 'exit'].includes(keyword)) return runStatement(tokens.slice(1), session);
  else if (!['param', 'break', 'continue'].includes(keyword)) return runPipeline(tokens, session);
  return output.flat();
}

export async function runFunction(body: PowerShellToken[], args: CmdletArgument[], session: PowerShellSession) {
  const at = body.findIndex((token) => bareText(token) === 'param');
  const list = (at < 0 ? [] : (bodyOf(body[at + 1], 'group') ?? [])).filter((token) => token !== ';');
  const parameters = splitAt(list, ',').map((tokens) => ({
    name: tokens.map(variableOf).find(Boolean) ?? '',
    fallback: tokens.includes('=') ? tokens.slice(tokens.indexOf('=') + 1) : undefined,
  }));
  const bound = new BoundParameters(args, { positional: parameters.map(({ name }) => name).join(' ') });
  for (const { name, fallback } of parameters) {
    session.set(name, bound.items(name) ?? (fallback ? await valueOfExpression(fallback, session) : [UNKNOWN]));
  }
  session.set('args', bound.unbound);
  return runScriptBlock(body, session);
}

async function runPipeline(tokens: PowerShellToken[], session: PowerShellSession): Promise<PipelineItem[]> {
  const pipeline: PipelineInput = { firstEffectIndex: session.hostCall.earlierEffects.length };
  const effects = session.hostCall.earlierEffects;
  let previous: Effect[] = [];
  for (const stage of splitAt(tokens, '|')) {
    const start = effects.length;
    pipeline.input = await runStage(stage, session, pipeline);
    routeOutput(previous, inputsOf(effects.slice(start)));
    previous = effects.slice(start);
  }
  return pipeline.input ?? [];
}

async function runStage(stage: PowerShellToken[], session: PowerShellSession, pipeline: PipelineInput) {
  const words: PowerShellToken[] = [];
  const targets: { word?: PowerShellToken; isOutput: boolean; append: boolean }[] = [];
  for (let at = 0; at < stage.length; at++) {
    const token = stage[at] as PowerShellToken;
    const [, stream = '', arrow, merged] = (typeof token === 'string' && REDIRECTION.exec(token)) || [];
    if (!arrow) words.push(token);
    else if (!merged) targets.push({ word: stage[++at], isOutput: '1*'.includes(stream), append: arrow === '>>' });
  }
  const [first] = words;
  const isCalled = first === '&' || bareText(first) === '.';
  const isCommand =
    isCalled || (Array.isArray(first) && first[0]?.type === 'bare' && !/^(-|!|\d+$)/.test(first[0].text));
  const start = session.hostCall.earlierEffects.length;
  const output = isCommand
    ? await runPowerShellCommand(words.slice(isCalled ? 1 : 0), session, pipeline)
    : await valueOfExpression(words, session);
  const effects = session.hostCall.earlierEffects.slice(start);
  const run = isCommand && programsIn(effects).at(-1);
  if (run) giveTo(run, 'argument', words.flatMap(environmentVariablesIn));
  for (const { word, isOutput, append } of targets) {
    const path = session.normalizePath(joinItems(Array.isArray(word) ? await valueOfWord(word, session) : []));
    const file = realPathForArg(session.call, path);
    if (isOutput) routeOutput(effects, file ? [{ kind: 'file', path: file }] : []);
    if (isOutput) markUnseen(session.hostCall.earlierEffects.slice(pipeline.firstEffectIndex));
    await writeItems(session, path, isOutput ? output : [UNKNOWN], { append });
  }
  return targets.some(({ isOutput }) => isOutput) ? [] : output;
}
