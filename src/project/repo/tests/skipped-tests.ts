// Tells from source code whether a test is skipped. A conditional skip counts, as the test may not have run.
import { allLines, type OutlineNode, selfAndAncestors, selfAndDescendants } from './test-outline.ts';

const RUNNER = String.raw`(?<![\w$])(?:test|it|specify|describe|suite|context)`;
const oneOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'm');

/** A skip marker on the test, or on a group that holds it. */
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

/** A call that skips the test or group that it is in. */
const CALL = oneOf(
  String.raw`(?:^|[{:]|=>)\s*(?:return )?(?:t|ctx|context|this|self|pytest|Assert|\$this)(?:\.|->)(?:[Ss]kip(?:f|Now|Test)?|todo|xfail|Ignore|markTest(?:Skipped|Incomplete))\((?!"", ?(?:async|\(|function))`,
  String.raw`^\s*(?:(?:skip|pending)(?: ""|\((?:"")?\))?;?\s*$|test\.(?:skip|fixme)\((?!""|$)|GTEST_SKIP|(?:raise|throw) .*(?:SkipTest|XCTSkip))`,
  String.raw`^\s*(?:pytestmark\b.*\bmark\.(?:skip|xfail)|@moduletag :skip)`,
);

const ONLY = oneOf(String.raw`${RUNNER}(?:\.\w+)*\.only\b`, String.raw`^\s*f(?:it|describe)\(""`);
const TEST = oneOf(String.raw`^\s*(?:x?(?:test|it|specify)\b[\w.]*[( ]""|(?:async )?def test|@Test\b)`);

const has = (pattern: RegExp) => (node: OutlineNode) => node.lines.some((it) => pattern.test(it.codeWithoutStrings));

const OPENING_LINES = 8;
const opening = (node: OutlineNode) =>
  allLines(node)
    .slice(0, OPENING_LINES)
    .map((line) => line.codeWithoutStrings.trim())
    .join(' ');

const skipsItself = (node: OutlineNode): boolean =>
  has(MARK)(node) ||
  (node.parent !== undefined && OPTION.test(opening(node))) ||
  (has(TEST)(node) && has(CALL)(node)) ||
  node.children.some((child) => !child.children.length && !has(TEST)(child) && has(CALL)(child));

/** Returns a function that tells whether a statement of this file is skipped, or left out by another's `.only`. */
export function skipDetector(root: OutlineNode): (node: OutlineNode) => boolean {
  const focused = selfAndDescendants(root).filter(has(ONLY));
  const inFocus = new Set(focused.flatMap((node) => [...selfAndAncestors(node), ...selfAndDescendants(node)]));
  const skipped = new Set(selfAndDescendants(root).filter(skipsItself).flatMap(selfAndDescendants));
  const isOff = (node: OutlineNode) => skipped.has(node) || (focused.length > 0 && !inFocus.has(node));
  return (node) => {
    const tests = selfAndDescendants(node).slice(1).filter(has(TEST));
    return isOff(node) || (tests.length > 0 && tests.every(isOff));
  };
}
