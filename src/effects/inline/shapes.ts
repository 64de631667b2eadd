// Rewrites other languages' blocks and calls into the shape that JavaScript gives them, so that one reader serves all.
import { around, GaveUp, group, is, MAX_DEPTH, oneOf, type Token, token } from './token.ts';

const END = token('mark', ';');
const isDefinition = oneOf('def class module');

/** `if a` and its body become `if (a) {body}`. */
function compound([keyword, ...header]: Token[], body: Token[]): Token[] {
  const rest = isDefinition(keyword) || !header.length ? header : [group('(', header)];
  return [keyword as Token, ...rest, group('{', body), END];
}

const opensSuite = oneOf('def class for while if elif else with try except finally');

/** Python: a block is the rest of the line after the colon, or the lines indented beneath it. */
export function indentedBlocks(tokens: Token[]): Token[] {
  const lines = [{ indent: 0, tokens: [] as Token[] }];
  for (const next of tokens) {
    if (next.indent !== undefined) lines.push({ indent: next.indent, tokens: [] });
    else if (!is(next, 'async')) lines.at(-1)?.tokens.push(next);
  }
  const open = [{ indent: -1, body: [] as Token[] }];
  for (const line of lines.filter(({ tokens }) => tokens.length)) {
    while ((open.at(-1)?.indent ?? -1) >= line.indent) open.pop();
    const parent = open.at(-1)?.body ?? [];
    const [header, body] = (opensSuite(line.tokens[0]) && around(line.tokens, oneOf(':'))) || [];
    for (const next of header && body ? compound(header, body) : [...line.tokens, END]) parent.push(next);
    if (body) open.push({ indent: line.indent, body });
  }
  return open[0]?.body ?? [];
}

const opensBlock = oneOf('def class module for while until if unless case begin');
const dividesBlock = oneOf('else elsif when rescue ensure');
const endsHeader = oneOf('; do then');
const isBar = oneOf('|');

/** Ruby: blocks run to `end`, and one that follows a call is its last argument. */
export function endedBlocks(tokens: Token[]): Token[] {
  let at = 0;
  const body = (depth: number): Token[] => {
    if (depth > MAX_DEPTH) throw new GaveUp();
    const done: Token[] = [];
    for (let next = tokens[at]; next; next = tokens[at]) {
      const previous = done.at(-1);
      const isKeyword = !is(previous, '.');
      if (depth && isKeyword && dividesBlock(next)) break;
      at++;
      if (depth && isKeyword && is(next, 'end')) break;
      if (opensBlock(next) && (!previous || is(previous, ';') || is(previous, '='))) {
        at--;
        do done.push(...clause(depth));
        while (dividesBlock(tokens[at]) && !is(tokens[at - 1], 'end'));
      } else if (is(next, 'do')) passBlock(done, body(depth + 1));
      else if (is(next, '{') && previous && previous.type !== 'mark') passBlock(done, endedBlocks(next.items));
      else done.push({ ...next, items: endedBlocks(next.items) });
    }
    return done;
  };
  const clause = (depth: number): Token[] => {
    const start = at++;
    while (at < tokens.length && !endsHeader(tokens[at])) at++;
    return compound(tokens.slice(start, at++), body(depth + 1));
  };
  return body(0);
}

function passBlock(done: Token[], block: Token[]): void {
  const [parameters, body] = (isBar(block[0]) && around(block.slice(1), isBar)) || [[token('name', '_1')], block];
  const callback = [group('(', parameters), token('mark', '=>'), group('{', body)];
  const given = is(done.at(-1), '(') ? (done.pop()?.items ?? []) : [];
  done.push(group('(', [...given, token('mark', ','), ...callback]));
}

const endsArguments = oneOf('; or and if unless while until for foreach');
const isKeyword = oneOf(`my our local return not else elsif def class module sub in eq ne use require`);

/** Ruby and Perl: `unlink 'a', 'b' or die` becomes `unlink('a', 'b') or die`. */
export function bracketedCalls(tokens: Token[], depth = 0): Token[] {
  if (depth > MAX_DEPTH) throw new GaveUp();
  const done: Token[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const [next, after] = [tokens[at] as Token, tokens[at + 1]];
    done.push({ ...next, items: bracketedCalls(next.items, depth + 1) });
    const callable = next.type === 'name' && /^[a-z]/i.test(next.text) && !endsArguments(next) && !isKeyword(next);
    const value = after && (after.type === 'string' || after.type === 'name' || is(after, '"'));
    if (!callable || !value || endsArguments(after) || oneOf('in eq ne')(after)) continue;
    const start = at + 1;
    while (at + 1 < tokens.length && !endsArguments(tokens[at + 1])) at++;
    done.push(group('(', bracketedCalls(tokens.slice(start, at + 1), depth + 1)));
  }
  return done;
}
