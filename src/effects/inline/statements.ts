import { UNKNOWN } from '../call.ts';
import { bind, bindImports } from './bindings.ts';
import { evaluate } from './expressions.ts';
import type { Reader } from './reader.ts';
import { around, entries, is, oneOf, split, type Token, token } from './token.ts';
import { itemsOf, only, truthOf, type Value } from './values.ts';

/** The statement that left a block early, for certain. */
type Exit = 'continue' | 'return' | undefined;

const isFunction = oneOf('def function sub');
const isModifier = oneOf('async export default');
const isBranch = oneOf('if unless elif elsif elseif else');
const isDoubtful = oneOf('while until case when switch except catch rescue');
const isPlain = oneOf('with try finally begin ensure do class module BEGIN END');
const isLoop = oneOf('for foreach');
const isSkip = oneOf('continue next');
const isDeclaration = oneOf('const let var');
const goesOnAfterBrace = oneOf('from of in as or and if for');

function statementsOf(tokens: Token[]): Token[][] {
  const statements: Token[][] = [[]];
  for (const next of tokens) {
    const current = statements.at(-1) as Token[];
    const [first] = current;
    const compound = [isFunction, isBranch, isDoubtful, isPlain, isLoop].some((test) => test(first));
    const afterBlock = is(current.at(-1), '{') && next.type === 'name' && (compound || !goesOnAfterBrace(next));
    if (is(next, ';')) statements.push([]);
    else if (afterBlock) statements.push([next]);
    else if (first || !isModifier(next)) current.push(next);
  }
  return statements.filter((statement) => statement.length);
}

const isDefinition = ([keyword, name]: Token[]) => isFunction(keyword) && name?.type === 'name';

export function runBlock(tokens: Token[], reader: Reader): Exit {
  return reader.step(tokens.length, () => {
    const statements = statementsOf(tokens);
    for (const definition of statements.filter(isDefinition)) {
      const parameters = entries(definition.find((next) => is(next, '('))?.items ?? []);
      bind(definition.slice(1, 2), reader.define(parameters, definition.at(-1)?.items ?? []), reader);
    }
    const chain: Chain = { taken: false };
    for (const statement of statements.filter((next) => !isDefinition(next))) {
      const exit = isBranch(statement[0]) ? runBranch(statement, chain, reader) : runStatement(statement, reader);
      if (exit) return exit;
    }
  });
}

const runBody = (body: Token[], reader: Reader) => runBlock(is(body[0], '{') ? (body[0]?.items ?? []) : body, reader);

/** Whether an earlier branch of this `if` was taken. */
interface Chain {
  taken: boolean | undefined;
}

function runBranch(statement: Token[], chain: Chain, reader: Reader): Exit {
  if (oneOf('if unless')(statement[0])) chain.taken = false;
  const [keyword, ...rest] = is(statement[0], 'else') && is(statement[1], 'if') ? statement.slice(1) : statement;
  if (chain.taken) return;
  const tested = is(keyword, 'else') || truthOf(evaluate(rest.splice(0, 1), reader));
  const holds = is(keyword, 'unless') && tested !== undefined ? !tested : tested;
  if (holds === false) return;
  const certain = holds && chain.taken === false;
  chain.taken = holds;
  if (certain) return runBody(rest, reader);
  reader.doubting(() => runBody(rest, reader));
}

function runStatement(statement: Token[], reader: Reader): Exit {
  const [keyword, ...rest] = statement;
  if (oneOf('import from')(keyword) && !is(rest[0], '(') && !is(rest[0], '=')) bindImports(statement, reader);
  else if (isLoop(keyword)) runLoop(rest, reader);
  else if (isDoubtful(keyword)) reader.doubting(() => runCompound(rest, reader));
  else if (isPlain(keyword) && is(rest.at(-1), '{')) return runCompound(rest, reader);
  else if (isDeclaration(keyword)) for (const declaration of entries(rest)) evaluate(declaration, reader);
  else if (isSkip(keyword) || is(keyword, 'return')) {
    const [given, condition] = around(rest, oneOf('if unless')) ?? [rest];
    reader.result = evaluate(given, reader);
    const leaves = !condition || truthOf(evaluate(condition, reader)) === rest.some(oneOf('if'));
    if (leaves) return isSkip(keyword) ? 'continue' : 'return';
  } else reader.result = evaluate(statement, reader);
}

function runCompound(rest: Token[], reader: Reader): Exit {
  const start = is(rest.at(-1), '{') ? rest.length - 1 : 1;
  evaluate(rest.slice(0, start), reader);
  return runBody(rest.slice(start), reader);
}

/** `for (x of xs)`, `foreach ($xs as $x)` and `for my $x (@xs)`. */
function runLoop(rest: Token[], reader: Reader): void {
  const at = rest.findIndex((next) => next.type === 'group');
  const header = rest[at]?.items ?? [];
  const body = () => runBody(rest.slice(at + 1), reader);
  const [source, alias] = around(header, oneOf('as')) ?? [];
  if (source && alias) {
    const [key, item] = split(alias, oneOf('=>')) as [Token[], Token[]?];
    const over = evaluate(source, reader);
    const fields = only('table', over)?.fields;
    if (item) repeat([...key, token('mark', ','), ...item], fields ? [...fields] : UNKNOWN, body, reader);
    else repeat(key, fields ? [...fields.values()] : over, body, reader);
    return;
  }
  const [pattern, list] = around(header, oneOf('in of')) ?? [at ? rest.slice(0, at) : [token('name', '$_')], header];
  const over = header.some(oneOf(';')) ? UNKNOWN : evaluate(list, reader);
  repeat(pattern, list === header && over !== UNKNOWN ? [over].flat() : over, body, reader);
}

/** Runs `body` for each item, or once in doubt where they are not known. */
export function repeat(pattern: Token[], over: Value, body: () => unknown, reader: Reader): void {
  const turn = (item: Value) => {
    bind(pattern, item, reader);
    body();
  };
  const items = itemsOf(over);
  if (items) for (const item of [...items]) turn(item);
  else reader.doubting(() => turn(UNKNOWN));
}
