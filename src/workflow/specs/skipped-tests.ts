// Whether a test is kept from running. One that is skipped on a condition may not have run, so it counts too.
import { allLines, type OutlineNode, selfAndAncestors, selfAndDescendants } from './test-outline.ts';

const RUNNER = String.raw`(?<![\w$])(?:test|it|specify|describe|suite|context)`;
const oneOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'm');

/** On the test, or on a group that holds it. */
const MARK = oneOf(
  String.raw`${RUNNER}(?:\.\w+)*\.(?:skip|skipIf|runIf|todo|fixme|fails|failing|ignore)\b`,
  String.raw`^\s*(?:x(?:it|test|specify|describe|context|example)[ (.]|(?:skip|pending) "".* do\b)`,
  String.raw`^\s*(?:it|specify|describe|context) "",.*(?::(?:skip|pending)\b|\b(?:skip|pending): (?!false))`,
  String.raw`^\s*(?:it|specify|test)(?: ""|\(""\);?)\s*$`,
  String.raw`@(?:\w+\.)*(?:skip\w*|xfail|expectedFailure|Disabled\w*|Ignore|ignore|wip)\b|\bmark\.(?:skip|xfail)`,
  String.raw`@(?:module)?tag :(?:skip|pending)|@Test\(.*enabled ?= ?false`,
  String.raw`#\[(?:ignore\b|cfg_attr\(.*\bignore\b)|^\s*\[.*\b(?:Ignore\b|Explicit\b|Skip ?=)|\bDISABLED_`,
);

/** `test('…', { skip: true }, …)`, which may be spread over lines. */
const OPTION = new RegExp(
  String.raw`^(?:await |\w+\.)*${RUNNER}\( ?"", ?\{[^{}]*\b(?:skip|todo) ?(?:[,}]|:(?! ?false))`,
);

/** A statement that skips whatever holds it. */
const CALL = oneOf(
  String.raw`(?:^|[{:]|=>)\s*(?:return )?(?:t|ctx|context|this|self|pytest|Assert|\$this)(?:\.|->)(?:[Ss]kip(?:f|Now|Test)?|todo|xfail|Ignore|markTest(?:Skipped|Incomplete))\((?!"", ?(?:async|\(|function))`,
  String.raw`^\s*(?:(?:skip|pending)(?: ""|\((?:"")?\))?;?\s*$|test\.(?:skip|fixme)\((?!""|$)|GTEST_SKIP|(?:raise|throw) .*(?:SkipTest|XCTSkip))`,
  String.raw`^\s*(?:pytestmark\b.*\bmark\.(?:skip|xfail)|@moduletag :skip)`,
);

const ONLY = oneOf(String.raw`${RUNNER}(?:\.\w+)*\.only\b`, String.raw`^\s*f(?:it|describe)\(""`);
const TEST = oneOf(String.raw`^\s*(?:x?(?:test|it|specify)\b[\w.]*[( ]""|(?:async )?def test|@Test\b)`);

const says = (pattern: RegExp) => (statement: OutlineNode) =>
  statement.lines.some(({ codeWithoutStrings: bare }) => pattern.test(bare));

const OPENING_LINES = 8;
const opening = (statement: OutlineNode) =>
  allLines(statement)
    .slice(0, OPENING_LINES)
    .map(({ codeWithoutStrings: bare }) => bare.trim())
    .join(' ');

const skipsItself = (statement: OutlineNode): boolean =>
  says(MARK)(statement) ||
  (statement.parent !== undefined && OPTION.test(opening(statement))) ||
  (says(TEST)(statement) && says(CALL)(statement)) ||
  statement.children.some((child) => !child.children.length && !says(TEST)(child) && says(CALL)(child));

/** Gives the question for one file's statements. */
export function skipDetector(root: OutlineNode): (statement: OutlineNode) => boolean {
  const focused = selfAndDescendants(root).filter(says(ONLY));
  const inFocus = new Set(
    focused.flatMap((statement) => [...selfAndAncestors(statement), ...selfAndDescendants(statement)]),
  );
  const skipped = new Set(selfAndDescendants(root).filter(skipsItself).flatMap(selfAndDescendants));
  const isOff = (statement: OutlineNode) => skipped.has(statement) || (focused.length > 0 && !inFocus.has(statement));
  return (statement) => {
    const tests = selfAndDescendants(statement).slice(1).filter(says(TEST));
    return isOff(statement) || (tests.length > 0 && tests.every(isOff));
  };
}
