// Finds the tests that cite a spec of Spec Kit, Kiro or OpenSpec, in the way of that tool.

import type { Checkout } from '../../project/repo/checkout.ts';
import { skipDetector } from '../../project/repo/tests/skipped-tests.ts';
import { SourceText } from '../../project/repo/tests/source-text.ts';
import {
  blocksIn,
  findTestBlocks,
  selfAndAncestors,
  spansAround,
  type TestBlock,
} from '../../project/repo/tests/test-blocks.ts';
import type { Citing } from './forms/form.ts';
import { allTests, changedTests, type LinkedTest, type TestFinder, titleWords } from './linked-tests.ts';

/** The comments just above a block and at the start of its body or, in a test, anywhere in it. */
function commentsOf(source: SourceText, block: TestBlock): string {
  const { text, code } = source;
  const first = block.children[0];
  // A file's or a suite's opening comment is about all of it, unless it stands right above the first test.
  const [opening = block.body] = spansAround(block.body, block.children);
  const inside = { start: opening.start, end: first ? source.trimEnd(first.start) : opening.end };
  const above = { start: block.kind === 'file' ? 0 : source.trimEnd(block.start), end: block.start };
  const commentsIn = ({ start, end }: typeof above) =>
    text.slice(start, end).replace(/./gs, (char, at) => (char === code[start + at] ? ' ' : char));
  return [above, inside].map(commentsIn).join('\n').replace(/ +/g, ' ');
}

function finderFor({ idsIn, inComments }: Citing): TestFinder {
  return (file, text) => {
    const source = SourceText.of(file, text);
    if (!source) return [];
    const root = findTestBlocks(source);
    const isSkipped = skipDetector(source, root);
    const labelOf = (block: TestBlock) => {
      const inputs = block.inputs.map(({ start, end }) => source.code.slice(start, end));
      return [block.title, ...inputs, inComments ? commentsOf(source, block) : ''].join('\n');
    };
    const labels = new Map([root, ...blocksIn(root)].map((block) => [block, labelOf(block)]));
    return blocksIn(root)
      .filter(({ kind }) => kind === 'case')
      .flatMap((block) => {
        const label = selfAndAncestors(block)
          .map((it) => labels.get(it))
          .reverse()
          .join('\n');
        const code = source.code.slice(block.start, block.end).replace(/[\s'"`,;()]/g, '');
        const place = { file, line: source.lineOf(block.start), skipped: Boolean(isSkipped(block)) };
        return [...new Set(idsIn(label))].map((id) => ({
          test: { id, ...place, words: titleWords(block.title), isByTitle: true },
          fingerprint: `${id} ${code}`,
        }));
      });
  };
}

export async function citedTests(checkout: Checkout, citing: Citing): Promise<LinkedTest[]> {
  const { inOldTests = [] } = citing;
  const find = finderFor(citing);
  const isOld = ({ id }: LinkedTest) => inOldTests.includes(id);
  const anywhere = inOldTests.length ? await allTests(checkout, find) : [];
  return [...(await changedTests(checkout, find)).filter((test) => !isOld(test)), ...anywhere.filter(isOld)];
}
