// Rewrites other languages' blocks and calls into the shape that JavaScript gives them, so that one reader serves all.
import {
  AnalysisLimitError,
  type CodeToken,
  isToken,
  MAX_CODE_DEPTH,
  makeGroup,
  makeToken,
  splitAtFirst,
  tokenMatcher,
} from './token.ts';

const END = makeToken('mark', ';');
const isDefinition = tokenMatcher('def class module');

/** `if a` and its body become `if (a) {body}`. */
function compound([keyword, ...header]: CodeToken[], body: CodeToken[]): CodeToken[] {
  const rest = isDefinition(keyword) || !header.length ? header : [makeGroup('(', header)];
  return [keyword as CodeToken, ...rest, makeGroup('{', body), END];
}

const opensSuite = tokenMatcher('def class for while if elif else with try except finally');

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
    const [header, body] = (opensSuite(line.tokens[0]) && splitAtFirst(line.tokens, tokenMatcher(':'))) || [];
    for (const next of header && body ? compound(header, body) : [...line.tokens, END]) parent.push(next);
    if (body) open.push({ indent: line.indent, body });
  }
  return open[0]?.body ?? [];
}

const opensBlock = tokenMatcher('def class module for while until if unless case begin');
const dividesBlock = tokenMatcher('else elsif when rescue ensure');
const endsHeader = tokenMatcher('; do then');
const isBar = tokenMatcher('|');

/** Ruby: blocks run to `end`, and one that follows a call is its last argument. */
export function normalizeEndBlocks(tokens: CodeToken[]): CodeToken[] {
  let at = 0;
  const body = (depth: number): CodeToken[] => {
    if (depth > MAX_CODE_DEPTH) throw new AnalysisLimitError();
    const done: CodeToken[] = [];
    for (let next = tokens[at]; next; next = tokens[at]) {
      const previous = done.at(-1);
      const isKeyword = !isToken(previous, '.');
      if (depth && isKeyword && dividesBlock(next)) break;
      at++;
      if (depth && isKeyword && isToken(next, 'end')) break;
      if (opensBlock(next) && (!previous || isToken(previous, ';') || isToken(previous, '='))) {
        at--;
        do done.push(...clause(depth));
        while (dividesBlock(tokens[at]) && !isToken(tokens[at - 1], 'end'));
      } else if (isToken(next, 'do')) passBlock(done, body(depth + 1));
      else if (isToken(next, '{') && previous && previous.type !== 'mark')
        passBlock(done, normalizeEndBlocks(next.items));
      else done.push({ ...next, items: normalizeEndBlocks(next.items) });
    }
    return done;
  };
  const clause = (depth: number): CodeToken[] => {
    const start = at++;
    while (at < tokens.length && !endsHeader(tokens[at])) at++;
    return compound(tokens.slice(start, at++), body(depth + 1));
  };
  return body(0);
}

function passBlock(done: CodeToken[], block: CodeToken[]): void {
  const [parameters, body] = (isBar(block[0]) && splitAtFirst(block.slice(1), isBar)) || [
    [makeToken('name', '_1')],
    block,
  ];
  const callback = [makeGroup('(', parameters), makeToken('mark', '=>'), makeGroup('{', body)];
  const given = isToken(done.at(-1), '(') ? (done.pop()?.items ?? []) : [];
  done.push(makeGroup('(', [...given, makeToken('mark', ','), ...callback]));
}

const endsArguments = tokenMatcher('; or and if unless while until for foreach');
const isKeyword = tokenMatcher(`my our local return not else elsif def class module sub in eq ne use require`);

/** Ruby and Perl: `unlink 'a', 'b' or die` becomes `unlink('a', 'b') or die`. */
export function addCallParentheses(tokens: CodeToken[], depth = 0): CodeToken[] {
  if (depth > MAX_CODE_DEPTH) throw new AnalysisLimitError();
  const done: CodeToken[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const [next, after] = [tokens[at] as CodeToken, tokens[at + 1]];
    done.push({ ...next, items: addCallParentheses(next.items, depth + 1) });
    const callable = next.type === 'name' && /^[a-z]/i.test(next.text) && !endsArguments(next) && !isKeyword(next);
    const value = after && (after.type === 'string' || after.type === 'name' || isToken(after, '"'));
    if (!callable || !value || endsArguments(after) || tokenMatcher('in eq ne')(after)) continue;
    const start = at + 1;
    while (at + 1 < tokens.length && !endsArguments(tokens[at + 1])) at++;
    done.push(makeGroup('(', addCallParentheses(tokens.slice(start, at + 1), depth + 1)));
  }
  return done;
}
