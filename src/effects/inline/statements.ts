import { UNKNOWN } from '../program-call.ts';
import { bindImports, bindPattern } from './bindings.ts';
import type { CodeEvaluator } from './code-evaluator.ts';
import { evaluateExpression } from './expressions.ts';
import { type CodeToken, isToken, makeToken, splitAtFirst, splitOnCommas, splitTokens, tokenMatcher } from './token.ts';
import { asKind, type CodeValue, iterableItems, knownBoolean } from './values.ts';

/** The statement that is certain to have left a block early. */
type Exit = 'continue' | 'return' | undefined;

const isFunction = tokenMatcher('def function sub');
const isModifier = tokenMatcher('async export default');
const isBranch = tokenMatcher('if unless elif elsif elseif else');
const isConditional = tokenMatcher('while until case when switch except catch rescue');
const isUnconditional = tokenMatcher('with try finally begin ensure do class module BEGIN END');
const isLoop = tokenMatcher('for foreach');
const isContinue = tokenMatcher('continue next');
const isDeclaration = tokenMatcher('const let var');
const continuesAfterBrace = tokenMatcher('from of in as or and if for');

function splitStatements(tokens: CodeToken[]): CodeToken[][] {
  const statements: CodeToken[][] = [[]];
  for (const next of tokens) {
    const current = statements.at(-1) as CodeToken[];
    const [first] = current;
    const compound = [isFunction, isBranch, isConditional, isUnconditional, isLoop].some((test) => test(first));
    const afterBlock = isToken(current.at(-1), '{') && next.type === 'name' && (compound || !continuesAfterBrace(next));
    if (isToken(next, ';')) statements.push([]);
    else if (afterBlock) statements.push([next]);
    else if (first || !isModifier(next)) current.push(next);
  }
  return statements.filter((statement) => statement.length);
}

const isDefinition = ([keyword, name]: CodeToken[]) => isFunction(keyword) && name?.type === 'name';

/** Runs the statements of a block. Its function definitions are bound first, so that they can be called earlier. */
export function evaluateBlock(tokens: CodeToken[], evaluator: CodeEvaluator): Exit {
  return evaluator.withinLimits(tokens.length, () => {
    const statements = splitStatements(tokens);
    for (const definition of statements.filter(isDefinition))
      bindPattern(definition.slice(1, 2), evaluator.defineFunctionFrom(definition), evaluator);
    const chain: IfChain = { taken: false };
    for (const statement of statements.filter((next) => !isDefinition(next))) {
      const exit = isBranch(statement[0]) ? runBranch(statement, chain, evaluator) : runStatement(statement, evaluator);
      if (exit) return exit;
    }
  });
}

const runBody = (body: CodeToken[], evaluator: CodeEvaluator) =>
  evaluateBlock(isToken(body[0], '{') ? (body[0]?.items ?? []) : body, evaluator);

/** Whether an earlier branch of this `if` was taken. Undefined if that is unknown. */
interface IfChain {
  taken: boolean | undefined;
}

function runBranch(statement: CodeToken[], chain: IfChain, evaluator: CodeEvaluator): Exit {
  if (tokenMatcher('if unless')(statement[0])) chain.taken = false;
  const [keyword, ...rest] =
    isToken(statement[0], 'else') && isToken(statement[1], 'if') ? statement.slice(1) : statement;
  if (chain.taken) return;
  const tested = isToken(keyword, 'else') || knownBoolean(evaluateExpression(rest.splice(0, 1), evaluator));
  const passes = isToken(keyword, 'unless') && tested !== undefined ? !tested : tested;
  if (passes === false) return;
  const certain = passes && chain.taken === false;
  chain.taken = passes;
  if (certain) return runBody(rest, evaluator);
  evaluator.conditionally(() => runBody(rest, evaluator));
}

function runStatement(statement: CodeToken[], evaluator: CodeEvaluator): Exit {
  const [keyword, ...rest] = statement;
  if (tokenMatcher('import from')(keyword) && !isToken(rest[0], '(') && !isToken(rest[0], '='))
    bindImports(statement, evaluator);
  else if (isLoop(keyword)) runLoop(rest, evaluator);
  else if (isConditional(keyword)) evaluator.conditionally(() => runCompound(rest, evaluator));
  else if (isUnconditional(keyword) && isToken(rest.at(-1), '{')) return runCompound(rest, evaluator);
  else if (isDeclaration(keyword))
    for (const declaration of splitOnCommas(rest)) evaluateExpression(declaration, evaluator);
  else if (isContinue(keyword) || isToken(keyword, 'return')) {
    const [given, condition] = splitAtFirst(rest, tokenMatcher('if unless')) ?? [rest];
    evaluator.result = evaluateExpression(given, evaluator);
    const leaves =
      !condition || knownBoolean(evaluateExpression(condition, evaluator)) === rest.some(tokenMatcher('if'));
    if (leaves) return isContinue(keyword) ? 'continue' : 'return';
  } else evaluator.result = evaluateExpression(statement, evaluator);
}

function runCompound(rest: CodeToken[], evaluator: CodeEvaluator): Exit {
  const start = isToken(rest.at(-1), '{') ? rest.length - 1 : 1;
  evaluateExpression(rest.slice(0, start), evaluator);
  return runBody(rest.slice(start), evaluator);
}

/** `for (x of xs)`, `foreach ($xs as $x)` and `for my $x (@xs)`. */
function runLoop(rest: CodeToken[], evaluator: CodeEvaluator): void {
  const at = rest.findIndex((next) => next.type === 'group');
  const header = rest[at]?.items ?? [];
  const body = () => runBody(rest.slice(at + 1), evaluator);
  const [source, alias] = splitAtFirst(header, tokenMatcher('as')) ?? [];
  if (source && alias) {
    const [key, item] = splitTokens(alias, tokenMatcher('=>')) as [CodeToken[], CodeToken[]?];
    const iterable = evaluateExpression(source, evaluator);
    const fields = asKind('table', iterable)?.fields;
    if (item)
      evaluateForEach([...key, makeToken('symbol', ','), ...item], fields ? [...fields] : UNKNOWN, body, evaluator);
    else evaluateForEach(key, fields ? [...fields.values()] : iterable, body, evaluator);
    return;
  }
  const loopVariable = at ? rest.slice(0, at) : [makeToken('name', '$_')];
  const [pattern, list] = splitAtFirst(header, tokenMatcher('in of')) ?? [loopVariable, header];
  const iterable = header.some(tokenMatcher(';')) ? UNKNOWN : evaluateExpression(list, evaluator);
  evaluateForEach(pattern, list === header && iterable !== UNKNOWN ? [iterable].flat() : iterable, body, evaluator);
}

/** Runs `body` for each item or, if the items are unknown, once with an unknown item. */
export function evaluateForEach(
  pattern: CodeToken[],
  iterable: CodeValue,
  body: () => unknown,
  evaluator: CodeEvaluator,
): void {
  const iterate = (item: CodeValue) => {
    bindPattern(pattern, item, evaluator);
    body();
  };
  const items = iterableItems(iterable);
  if (items) for (const item of [...items]) iterate(item);
  else evaluator.conditionally(() => iterate(UNKNOWN));
}
