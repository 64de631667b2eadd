import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { markdownList, markdownTable } from '../../../src/workflow/actions/markdown.ts';
import { mergePrBody } from '../../../src/workflow/actions/pr-body.ts';
import { renderProof } from '../../../src/workflow/actions/render-proof.ts';
import { renderRunSummary } from '../../../src/workflow/actions/render-summary.ts';
import type { Proof } from '../../../src/workflow/proof/proof.ts';

const tagsOf = (text: string) => new MarkdownIt({ html: true }).render(text).match(/<[^>]*>/g);

test("users' text makes no markup", async () => {
  const pieces = [...'\\`*_[]()<>|~&#!-+=:1a. \n', '<!--', '<b>', '](x)', '```', '    '];
  const text = fc.string({ unit: fc.constantFrom(...pieces) });
  const rendered = async (it: string) =>
    tagsOf(
      `${await markdownList([`${it}a`])}\n\n${await markdownTable([
        ['A', 'B'],
        [it, it],
      ])}`,
    );
  const plain = await rendered('a');
  const holds = async (it: string) => void expect(await rendered(it)).toEqual(plain);
  await fc.assert(fc.asyncProperty(text, holds), { seed: 1, numRuns: 500 });
});

test("a long report is cut to GitHub's limit, and a person's text is not", () => {
  const body = mergePrBody('| row |\n'.repeat(20_000), 'By hand');
  expect(body.length).toBeLessThanOrEqual(65_536);
  expect(mergePrBody('short', body)).toBe('By hand\n\n<!-- strut:begin -->\nshort\n<!-- strut:end -->');
});

test('reviews and the data flow are reported', async () => {
  const finding = { severity: 'low', path: 'src/a.js', line: 3, problem: 'Slow' } as const;
  const report = await renderRunSummary({
    summary: 'Cancel orders',
    modifiers: ['trust'],
    testRuns: [],
    checks: [{ verb: 'lint', state: 'not-applicable' }],
    verdicts: [{ step: 'review', task: 'T001', verdict: 'PASS', endedAt: 0 }],
    reviews: [
      { step: 'review', agent: 'scope', content: { verdict: 'PASS', summary: 'In scope', findings: [finding] } },
    ],
    approvals: [],
    waivers: [],
    dataFlow: {
      summary: 'One flow',
      flows: [{ data: 'Order id', from: 'form', to: 'table', protection: 'owner check' }],
    },
  });
  for (const part of [
    'review (T001) | PASS',
    'src/a.js:3: Slow',
    'Order id | form | table | owner check',
    'lint | not applicable',
  ])
    expect(report).toContain(part);
});

test("a proof's lists are cut short, and its test names make no markup", async () => {
  const proofOf = (name: string): Proof => ({
    rows: [{ run: 'old-tests', outcome: 'passed', summary: name }],
    functions: [],
    oldTests: Array(5000).fill({ test: name.repeat(100), fate: 'changed-expectation' }),
    flaky: [],
    notes: [],
    milliseconds: 1,
  });
  const report = await renderProof(proofOf('<b>|\n# @ann'), 3);
  expect(tagsOf(report)).toEqual(tagsOf(await renderProof(proofOf('plain'), 3)));
  expect(report).toContain('and 4997 more');
  expect(report.length).toBeLessThan(1500);
});
