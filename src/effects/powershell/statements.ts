import { isKnown, UNKNOWN } from '../call.ts';
import { type Feed, hideReads, runCommand } from './commands.ts';
import { save } from './files.ts';
import { type Argument, Bound } from './parameters.ts';
import { type Item, joined, type Session } from './session.ts';
import { bareText, splitAt, type Token, tokenize } from './tokenize.ts';
import { operate, valueOfExpression, valueOfWord } from './words.ts';

const CONTROL = /^(if|elseif|else|for|while|do|until|switch|try|catch|finally|begin|process|end|trap)$/;
const REDIRECTION = /^([\d*]?)(>>?)(&\d)?$/;

const partOf = (token: Token | undefined) => (Array.isArray(token) ? token.at(-1) : undefined);

function bodyOf(token: Token | undefined, type: 'group' | 'block'): Token[] | undefined {
  const part = partOf(token);
  return part?.type === type && 'body' in part ? part.body : undefined;
}

function variableOf(token: Token | undefined): string | undefined {
  const part = partOf(token);
  return part?.type === 'variable' ? part.text : undefined;
}

export async function runText(text: string, session: Session): Promise<Item[]> {
  if (!isKnown(text)) session.shell.markOpaque();
  return session.follow(text, () => runTokens(tokenize(text), session));
}

export const runBlock = (body: Token[], session: Session): Promise<Item[]> =>
  session.follow(body, () => runTokens(body, session));

/** Every branch is taken, since conditions are not decided. */
export async function runTokens(tokens: Token[], session: Session): Promise<Item[]> {
  const output: Item[][] = [];
  for (const statement of splitAt(tokens, ';', '&&', '||').flatMap(unjoined))
    output.push(await runStatement(statement, session));
  return output.flat();
}

/** No separator need follow a statement that ends in a block. */
function unjoined(tokens: Token[]): Token[][] {
  const statements: Token[][] = [[]];
  for (const token of tokens) {
    const current = statements.at(-1) as Token[];
    const keyword = bareText(current[0]) ?? '';
    const isOver =
      keyword === 'param'
        ? current.length === 2
        : (CONTROL.test(keyword) || ['foreach', 'function'].includes(keyword)) && bodyOf(current.at(-1), 'block');
    if (isOver) statements.push([token]);
    else current.push(token);
  }
  return statements;
}

async function runStatement(tokens: Token[], session: Session): Promise<Item[]> {
  const [first, second] = tokens;
  const keyword = bareText(first) ?? '';
  const block = bodyOf(tokens.at(-1), 'block');
  const header = bodyOf(second, 'group');
  const output: Item[][] = [];
  if (second === '=' || second === '+=') {
    const [name, value] = [variableOf(first), await runStatement(tokens.slice(2), session)];
    if (name) session.set(name, second === '=' ? value : operate('+', session.get(name), value));
  } else if (keyword === 'function' && block) {
    const parameters = bodyOf(tokens[2], 'group') ? ([[{ type: 'bare', text: 'param' }], tokens[2]] as Token[]) : [];
    session.functions.set(bareText(second) ?? '', [...parameters, ...block]);
  } else if (keyword === 'foreach' && header && block) {
    for (const item of await runTokens(header.slice(2), session)) {
      session.set(variableOf(header[0]) ?? '_', [item]);
      output.push(await runBlock(block, session));
    }
  } else if (CONTROL.test(keyword)) {
    if (header) await runTokens(header, session);
    if (block)
      return runBlock(
        keyword === 'switch' ? block.flatMap((arm) => [...(bodyOf(arm, 'block') ?? []), ';']) : block,
        session,
      );
  } else if (['return', 'throw', 'exit'].includes(keyword)) return runStatement(tokens.slice(1), session);
  else if (!['param', 'break', 'continue'].includes(keyword)) return runPipeline(tokens, session);
  return output.flat();
}

export async function runFunction(body: Token[], args: Argument[], session: Session): Promise<Item[]> {
  const at = body.findIndex((token) => bareText(token) === 'param');
  const list = (at < 0 ? [] : (bodyOf(body[at + 1], 'group') ?? [])).filter((token) => token !== ';');
  const parameters = splitAt(list, ',').map((tokens) => ({
    name: tokens.map(variableOf).find(Boolean) ?? '',
    fallback: tokens.includes('=') ? tokens.slice(tokens.indexOf('=') + 1) : undefined,
  }));
  const given = new Bound(args, { positional: parameters.map(({ name }) => name).join(' ') });
  for (const { name, fallback } of parameters) {
    session.set(name, given.items(name) ?? (fallback ? await valueOfExpression(fallback, session) : [UNKNOWN]));
  }
  session.set('args', given.extra);
  return runBlock(body, session);
}

async function runPipeline(tokens: Token[], session: Session): Promise<Item[]> {
  const feed: Feed = { start: session.shell.earlier.length };
  for (const stage of splitAt(tokens, '|')) feed.input = await runStage(stage, session, feed);
  return feed.input ?? [];
}

async function runStage(stage: Token[], session: Session, feed: Feed): Promise<Item[]> {
  const words: Token[] = [];
  const targets: { word?: Token; isOutput: boolean; append: boolean }[] = [];
  for (let at = 0; at < stage.length; at++) {
    const token = stage[at] as Token;
    const [, stream = '', arrow, merged] = (typeof token === 'string' && REDIRECTION.exec(token)) || [];
    if (!arrow) words.push(token);
    else if (!merged) targets.push({ word: stage[++at], isOutput: '1*'.includes(stream), append: arrow === '>>' });
  }
  const [first] = words;
  const isCalled = first === '&' || bareText(first) === '.';
  const isCommand =
    isCalled || (Array.isArray(first) && first[0]?.type === 'bare' && !/^(-|!|\d+$)/.test(first[0].text));
  const output = isCommand
    ? await runCommand(words.slice(isCalled ? 1 : 0), session, feed)
    : await valueOfExpression(words, session);
  for (const { word, isOutput, append } of targets) {
    const path = session.path(joined(Array.isArray(word) ? await valueOfWord(word, session) : []));
    if (isOutput) hideReads(session, feed.start);
    await save(session, path, isOutput ? output : [UNKNOWN], { append });
  }
  return targets.some(({ isOutput }) => isOutput) ? [] : output;
}
