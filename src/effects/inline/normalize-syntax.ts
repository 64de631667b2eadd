// Rewrites the blocks and calls of other languages in JavaScript's form, so that one evaluator serves them all.
import { AnalysisLimitError, MAX_DEPTH } from '../limits.ts';
import { type CodeToken, isToken, makeGroup, makeToken, splitAtFirst, tokenMatcher } from './token.ts';

const END = makeToken('symbol', ';');
const isDefinition = tokenMatcher('def class module');

/** `if a` and its body become `if (a) {body}`. */
function compound([keyword, ...header]: CodeToken[], body: CodeToken[]): CodeToken[] {
  const rest = isDefinition(keyword) || !header.length ? header : [makeGroup('(', header)];
  return [keyword as CodeToken, ...rest, makeGroup('{', body), END];
}

const opensPythonBlock = tokenMatcher('def class for while if elif else with try except finally');

/** Python: a block is the rest of the line after the colon, or the lines indented beneath it. */
export function normalizeIndentedBlocks(tokens: CodeToken[]): CodeToken[] {
  const lines = [{ indent: 0, tokens: [] as CodeToken[] }];
  for (const next of tokens) {
    if (next.indent !== undefined) lines.push({ indent: next.indent, tokens: [] });
    else if (!isToken(next, 'async')) lines.at(-1)?.tokens.push(next);
  }
  const open = [{ indent: -1, body: [] as CodeToken[] }];
  for (const line of lines.filter(({ tokens }) => tokens.length)) {
    while ((open.at(-1)?.indent ?? -1) >= line.indent) open.pop();
    const parent = open.at(-1)?.body ?? [];
    const [header, body] = (opensPythonBlock(line.tokens[0]) && splitAtFirst(line.tokens, tokenMatcher(':'))) || [];
    for (const next of header && body ? compound(header, body) : [...line.tokens, END]) parent.push(next);
    if (body) open.push({ indent: line.indent, body });
  }
  return open[0]?.body ?? [];
}

const opensBlock = tokenMatcher('def class module for while until if unless case begin');
const dividesBlock = tokenMatcher('else elsif when rescue ensure');
const endsHeader = tokenMatcher('; do then');
const isBar = tokenMatcher('|');

/** Ruby: a block runs to `end`, and a block that follows a call becomes its last argument. */
export function normalizeEndBlocks(tokens: CodeToken[]): CodeToken[] {
  let at = 0;
  const body = (depth: number): CodeToken[] => {
    if (depth > MAX_DEPTH) throw new AnalysisLimitError();
    const output: CodeToken[] = [];
    for (let next = tokens[at]; next; next = tokens[at]) {
      const previous = output.at(-1);
      const isKeyword = !isToken(previous, '.');
      if (depth && isKeyword && dividesBlock(next)) break;
      at++;
      if (depth && isKeyword && isToken(next, 'end')) break;
      if (opensBlock(next) && (!previous || isToken(previous, ';') || isToken(previous, '='))) {
        at--;
        do output.push(...clause(depth));
        while (dividesBlock(tokens[at]) && !isToken(tokens[at - 1], 'end'));
      } else if (isToken(next, 'do')) appendBlockArgument(output, body(depth + 1));
      else if (isToken(next, '{') && previous && previous.type !== 'symbol')
        appendBlockArgument(output, normalizeEndBlocks(next.items));
      else output.push({ ...next, items: normalizeEndBlocks(next.items) });
    }
    return output;
  };
  const clause = (depth: number): CodeToken[] => {
    const start = at++;
    while (at < tokens.length && !endsHeader(tokens[at])) at++;
    return compound(tokens.slice(start, at++), body(depth + 1));
  };
  return body(0);
}

function appendBlockArgument(output: CodeToken[], block: CodeToken[]): void {
  const declared = isBar(block[0]) && splitAtFirst(block.slice(1), isBar);
  const [parameters, body] = declared || [[makeToken('name', '_1')], block];
  const callback = [makeGroup('(', parameters), makeToken('symbol', '=>'), makeGroup('{', body)];
  const args = isToken(output.at(-1), '(') ? (output.pop()?.items ?? []) : [];
  output.push(makeGroup('(', [...args, makeToken('symbol', ','), ...callback]));
}

const endsArguments = tokenMatcher('; or and if unless while until for foreach');
const isKeyword = tokenMatcher(`my our local return not else elsif def class module sub in eq ne use require`);

/** Ruby and Perl: `unlink 'a', 'b' or die` becomes `unlink('a', 'b') or die`. */
export function addCallParentheses(tokens: CodeToken[], depth = 0): CodeToken[] {
  if (depth > MAX_DEPTH) throw new AnalysisLimitError();
  const output: CodeToken[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const [next, after] = [tokens[at] as CodeToken, tokens[at + 1]];
    output.push({ ...next, items: addCallParentheses(next.items, depth + 1) });
    const callable = next.type === 'name' && /^[a-z]/i.test(next.text) && !endsArguments(next) && !isKeyword(next);
    const value = after && (after.type === 'string' || after.type === 'name' || isToken(after, '"'));
    if (!callable || !value || endsArguments(after) || tokenMatcher('in eq ne')(after)) continue;
    const start = at + 1;
    while (at + 1 < tokens.length && !endsArguments(tokens[at + 1])) at++;
    output.push(makeGroup('(', addCallParentheses(tokens.slice(start, at + 1), depth + 1)));
  }
  return output;
}
