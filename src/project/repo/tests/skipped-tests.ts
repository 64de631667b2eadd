// Tells from source code whether a test is skipped.
import { getOrCompute } from '../../../shared/lazy.ts';
import type { SourceText } from './source-text.ts';
import { blocksIn, selfAndAncestors, statementsIn, type TestBlock } from './test-blocks.ts';

/** `unfocused`: left out by another test's `.only`. `conditional`: skipped only on some machines, so it may have run. */
export type Skip = 'always' | 'unfocused' | 'conditional';

export const mayRun = (skip: Skip | undefined): boolean => skip === undefined || skip === 'conditional';

const oneOf = (...patterns: string[]) => new RegExp(patterns.join('|'));

/** A marker around the body of a test or suite. A test that is expected to fail counts, as it holds nothing. */
const MARK = oneOf(
  String.raw`^[\w.\s]*\.(?:skip|todo|fixme|fails?|failing|ignore)\b|\)\s*\.(?:skip|todo)\b`,
  String.raw`^(?:RSpec\.)?(?:x(?:it|test|specify|describe|context|example|scenario|should)|[XP](?:It|Describe|Context|When|Entry)|skip|pending)\b`,
  String.raw`\.(?:skip[iI]f\(\s*(?:[Tt]rue|1)|(?:runIf|if|skipUnless)\(\s*(?:[Ff]alse|0))\s*[,)]|@skipIf\(True\b`,
  String.raw`@(?:\w+\.)*(?:skip|xfail|expectedFailure|Disabled|Ignore|ignore|wip|PendingFeature)\b`,
  String.raw`@tag :?(?:skip|pending)|(?:@Test|\.config)\(.*\benabled ?= ?false|\.disabled\((?!if)|->(?:skip|todo)\((?:"")?\)|\s-(?:Skip|Pending)(?![:\w])`,
  String.raw`#\[ignore\b|[[,] ?(?:Ignore|Explicit)\b|\bSkip ?=|\bDISABLED_`,
);

const CONDITIONAL_MARK = oneOf(
  String.raw`\.(?:skipIf|runIf|if)\(`,
  String.raw`@(?:\w+\.)*(?:skip\w+|Disabled\w+)|#\[cfg_attr\(.*\bignore\b|->skip\w*\(|\s-Skip:`,
);

/** `test('…', { skip: true }, …)`, and the like in Dart and Ruby. */
const OPTION = /[{,]\s*(?:skip|todo|pending|ignore)\s*(?::\s*(?:true\b|1\b|"")|(?=[,}]))|, :(?:skip|pending)\b/;
const CONDITIONAL_OPTION = /[{,]\s*(?:skip|todo|pending|ignore)\s*:(?!\s*false)/;
const CALLBACK_PARAMETERS = /\([^()]*\)(?:\s*:[^()=]+)?\s*=>\s*\{?$|\bfunction\b[^()]*\([^()]*\)\s*\{$/;

/** A statement that skips the test, suite or file that it is in. */
const CALL = oneOf(
  String.raw`^(?:return )?(?:t|ctx|context|this|self|pytest|Assert|\$this|\w+\.T\(\))(?:\.|->|::)(?:[Ss]kip(?:f|Now|Test)?|todo|xfail|Ignore|markTest(?:Skipped|Incomplete))\((?!"", ?(?:async|\(|function))`,
  String.raw`^(?:(?:[Ss]kip|pending)(?: ""|\((?:"")?\))?$|test\.(?:skip|fixme)\((?:\)|true)|GTEST_SKIP|(?:raise|throw) .*(?:SkipTest|XCTSkip\()|return error\.SkipZigTest)`,
  String.raw`^(?:pytestmark\b[\s\S]*\bmark\.(?:skip|xfail)\b|@(?:module|describe)tag :skip|__test__ = False)`,
);
const CONDITIONAL_CALL = /^(?:pytestmark\b[\s\S]*\bmark\.skipif|test\.(?:skip|fixme)\()/;
/** Every such statement has one of these words. Most bodies have none, and need not be split into statements. */
const MAY_CALL = /skip|todo|xfail|ignore|incomplete|pending|fixme|__test__/i;

const ONLY = /^[\w.\s]*\.only\b|^(?:f(?:it|describe|context)|F(?:It|Describe|Context))\b|\{[^{}]*\bonly: true/;
const MAY_FOCUS = /\bonly\b|\bf(?:it|describe|context)\b/i;

/** A block's text without its body. Options are in the body of a call that has no callback. */
const aroundBody = (source: SourceText, block: TestBlock) => {
  const { start, end, body, inputs } = block;
  // A row of `.each` may have a field named `skip`.
  const table = inputs.find((input) => input.start > start && input.end < body.start && source.extension !== 'ps1');
  const head = table
    ? `${source.withoutStrings({ start, end: table.start })}()${source.withoutStrings({ start: table.end, end: body.start })}`
    : source.withoutStrings({ start, end: body.start });
  return (
    head.replace(CALLBACK_PARAMETERS, '') +
    source.withoutStrings({ start: block.lacksCallback ? body.start : body.end, end })
  );
};

function ownSkip(source: SourceText, block: TestBlock): Skip | undefined {
  const marks = aroundBody(source, block);
  const options = block.isNamed && source.extension !== 'rb' ? '' : marks;
  const body = source.shape.slice(block.body.start, block.body.end);
  const statements = MAY_CALL.test(body) ? statementsIn(source, block).map((it) => source.withoutStrings(it)) : [];
  const isTitleOnly = block.kind === 'case' && !body.trim() && (block.lacksCallback || block.body.end === block.end);
  if (isTitleOnly || MARK.test(marks) || OPTION.test(options) || statements.some((it) => CALL.test(it)))
    return 'always';
  return CONDITIONAL_MARK.test(marks) ||
    CONDITIONAL_OPTION.test(options) ||
    statements.some((it) => CONDITIONAL_CALL.test(it))
    ? 'conditional'
    : undefined;
}

/** Returns a function that tells how a block of this file is skipped, if it is. */
export function skipDetector(source: SourceText, file: TestBlock): (block: TestBlock) => Skip | undefined {
  const focused = MAY_FOCUS.test(source.shape) ? blocksIn(file).filter((it) => ONLY.test(aroundBody(source, it))) : [];
  const inFocus = new Set(focused.flatMap((block) => [...selfAndAncestors(block), ...blocksIn(block)]));
  const known = new Map<TestBlock, Skip | undefined>();
  return (block) => {
    const skips = selfAndAncestors(block).map((it) => getOrCompute(known, it, () => ownSkip(source, it)));
    if (skips.includes('always')) return 'always';
    return focused.length > 0 && !inFocus.has(block) ? 'unfocused' : skips.find(Boolean);
  };
}
