import { UNKNOWN } from '../program-call.ts';
import { bindImports, bindPattern } from './bindings.ts';
import type { CodeEvaluator } from './code-evaluator.ts';
import { evaluateExpression } from './expressions.ts';
import { type CodeToken, isToken, makeToken, splitAtFirst, splitOnCommas, splitTokens, tokenMatcher } from './token.ts';
import { asKind, type CodeValue, iterableItems, knownBoolean } from './values.ts';

/** The statement that left a block early, for certain. */
type Exit = 'continue' | 'return' | undefined;

const isFunction = tokenMatcher('def function sub');
const isModifier = tokenMatcher('async export default');
const isBranch = tokenMatcher('if unless elif elsif elseif else');
const isDoubtful = tokenMatcher('while until case when switch except catch rescue');
const isPlain = tokenMatcher('with try finally begin ensure do class module BEGIN END');
const isLoop = tokenMatcher('for foreach');
const isSkip = tokenMatcher('continue next');
const isDeclaration = tokenMatcher('const let var');
const goesOnAfterBrace = tokenMatcher('from of in as or and if for');

function statementsOf(tokens: CodeToken[]): CodeToken[][] {
  const statements: CodeToken[][] = [[]];
  for (const next of tokens) {
    const current = statements.at(-1) as CodeToken[];
    const [first] = current;
    const compound = [isFunction, isBranch, isDoubtful, isPlain, isLoop].some((test) => test(first));
    const afterBlock = isToken(current.at(-1), '{') && next.type === 'name' && (compound || !goesOnAfterBrace(next));
    if (isToken(next, ';')) statements.push([]);
    else if (afterBlock) statements.push([next]);
    else if (first || !isModifier(next)) current.push(next);
  }
  return statements.filter((statement) => statement.length);
}

const isDefinition = ([keyword, name]: CodeToken[]) => isFunction(keyword) && name?.type === 'name';

export function evaluateBlock(tokens: CodeToken[], reader: CodeEvaluator): Exit {
  return reader.withinLimits(tokens.length, () => {
    const statements = statementsOf(tokens);
    for (const definition of statements.filter(isDefinition)) {
      const parameters = splitOnCommas(definition.find((next) => isToken(next, '('))?.items ?? []);
      bindPattern(definition.slice(1, 2), reader.defineFunction(parameters, definition.at(-1)?.items ?? []), reader);
    }
    const chain: Chain = { taken: false };
    for (const statement of statements.filter((next) => !isDefinition(next))) {
      const exit = isBranch(statement[0]) ? runBranch(statement, chain, reader) : runStatement(statement, reader);
      if (exit) return exit;
    }
  });
}

const runBody = (body: CodeToken[], reader: CodeEvaluator) =>
  evaluateBlock(isToken(body[0], '{') ? (body[0]?.items ?? []) : body, reader);

/** Whether an earlier branch of this `if` was taken. */
interface Chain {
  taken: boolean | undefined;
}

function runBranch(statement: CodeToken[], chain: Chain, reader: CodeEvaluator): Exit {
  if (tokenMatcher('if unless')(statement[0])) chain.taken = false;
  const [keyword, ...rest] =
    isToken(statement[0], 'else') && isToken(statement[1], 'if') ? statement.slice(1) : statement;
  if (chain.taken) return;
  const tested = isToken(keyword, 'else') || knownBoolean(evaluateExpression(rest.splice(0, 1), reader));
  const holds = isToken(keyword, 'unless') && tested !== undefined ? !tested : tested;
  if (holds === false) return;
  const certain = holds && chain.taken === false;
  chain.taken = holds;
  if (certain) return runBody(rest, reader);
  reader.conditionally(() => runBody(rest, reader));
}

function runStatement(statement: CodeToken[], reader: CodeEvaluator): Exit {
  const [keyword, ...rest] = statement;
  if (tokenMatcher('import from')(keyword) && !isToken(rest[0], '(') && !isToken(rest[0], '='))
    bindImports(statement, reader);
  else if (isLoop(keyword)) runLoop(rest, reader);
  else if (isDoubtful(keyword)) reader.conditionally(() => runCompound(rest, reader));
  else if (isPlain(keyword) && isToken(rest.at(-1), '{')) return runCompound(rest, reader);
  else if (isDeclaration(keyword))
    for (const declaration of splitOnCommas(rest)) evaluateExpression(declaration, reader);
  else if (isSkip(keyword) || isToken(keyword, 'return')) {
    const [given, condition] = splitAtFirst(rest, tokenMatcher('if unless')) ?? [rest];
    reader.result = evaluateExpression(given, reader);
    const leaves = !condition || knownBoolean(evaluateExpression(condition, reader)) === rest.some(tokenMatcher('if'));
    if (leaves) return isSkip(keyword) ? 'continue' : 'return';
  } else reader.result = evaluateExpression(statement, reader);
}

function runCompound(rest: CodeToken[], reader: CodeEvaluator): Exit {
  const start = isToken(rest.at(-1), '{') ? rest.length - 1 : 1;
  evaluateExpression(rest.slice(0, start), reader);
  return runBody(rest.slice(start), reader);
}

/** `for (x of xs)`, `foreach ($xs as $x)` and `for my $x (@xs)`. */
function runLoop(rest: CodeToken[], reader: CodeEvaluator): void {
  const at = rest.findIndex((next) => next.type === 'group');
  const header = rest[at]?.items ?? [];
  const body = () => runBody(rest.slice(at + 1), reader);
  const [source, alias] = splitAtFirst(header, tokenMatcher('as')) ?? [];
  if (source && alias) {
    const [key, item] = splitTokens(alias, tokenMatcher('=>')) as [CodeToken[], CodeToken[]?];
    const over = evaluateExpression(source, reader);
    const fields = asKind('table', over)?.fields;
    if (item) evaluateForEach([...key, makeToken('mark', ','), ...item], fields ? [...fields] : UNKNOWN, body, reader);
    else evaluateForEach(key, fields ? [...fields.values()] : over, body, reader);
    return;
  }
  const [pattern, list] = splitAtFirst(header, tokenMatcher('in of')) ?? [
    at ? rest.slice(0, at) : [makeToken('name', '$_')],
    header,
  ];
  const over = header.some(tokenMatcher(';')) ? UNKNOWN : evaluateExpression(list, reader);
  evaluateForEach(pattern, list === header && over !== UNKNOWN ? [over].flat() : over, body, reader);
}

/** Runs `body` for each item, or once in doubt where they are not known. */
export function evaluateForEach(
  pattern: CodeToken[],
  over: CodeValue,
  body: () => unknown,
  reader: CodeEvaluator,
): void {
  const turn = (item: CodeValue) => {
    bindPattern(pattern, item, reader);
    body();
  };
  const items = iterableItems(over);
  if (items) for (const item of [...items]) turn(item);
  else reader.conditionally(() => turn(UNKNOWN));
}
