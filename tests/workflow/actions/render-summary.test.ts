import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { maskSecrets } from '../../../src/shared/secrets/mask.ts';
import { escapeMarkdown, markdownList, markdownQuote, markdownTable } from '../../../src/workflow/actions/markdown.ts';
import { renderProof } from '../../../src/workflow/actions/render-proof.ts';
import { renderRunSummary } from '../../../src/workflow/actions/render-summary.ts';
import type { Proof } from '../../../src/workflow/proof/proof.ts';
import { secrets } from '../../support/secrets.ts';

const tagsOf = (text: string) => new MarkdownIt({ html: true }).render(text).match(/<[^>]*>/g);

const markdown = new MarkdownIt({ html: true, linkify: true });
const withoutCode = (html: string) => html.replace(/<code>.*?<\/code>/g, ' ');
/** What a reader sees, apart from the backticks that became a font, and spaces. */
const letters = (text: string) => text.replace(/[`\s\u200b]/g, '');

test("users' text reads as written, and makes no markup but code, no mention and no link", async () => {
  const pieces = [
    ...'\\`*_[]()<>|~&#!-+=:1a. \n@$"',
    '<!--',
    '<b>',
    '](x)',
    '```',
    '    ',
    ' @a',
    'http://a.b',
    '&lt;',
  ];
  const forms = [
    (it: string) => markdownList([it]),
    (it: string) => markdownTable([[''], [it]]),
    (it: string) => markdownQuote(it.replaceAll('\n', '\n.')),
  ];
  const holds = async (text: string, form: (typeof forms)[number]) => {
    const [html = '', plain = ''] = await Promise.all(
      [`${text}a`, 'a'].map(async (it) => markdown.render(await form(it))),
    );
    expect(withoutCode(html).match(/<[^>]*>/g)).toEqual(plain.match(/<[^>]*>/g));
    expect(withoutCode(html)).not.toMatch(/@\w|#\d/);
    const shown = markdown.utils.unescapeAll(html.replace(/<[^>]*>/g, '').replaceAll('\\', '\\\\'));
    const written = form === forms[2] ? text.replaceAll('\n', '.') : text;
    expect(letters(shown)).toBe(letters(await maskSecrets(`${written}a`)));
  };
  const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 20 });
  await fc.assert(fc.asyncProperty(text, fc.constantFrom(...forms), holds), { seed: 1, numRuns: 3000 });
});

test.each([
  ['joined by `_` or `a|b`', 'joined by `_` or `a|b`'],
  ['ask @ann, (see #12) of @types/node :tada:', 'ask `@ann`, (see `#12`) of `@types/node` `:tada:`'],
  ['at https://example.com/a_b.', 'at `https://example.com/a_b`.'],
])('%s keeps its code, and what GitHub would act on becomes code', async (text, expected) => {
  expect(await escapeMarkdown(text)).toBe(expected);
});

test('reviews, the history and the data flow are reported', async () => {
  const finding = { severity: 'low', path: 'src/a.js', line: 3, problem: 'Slow' } as const;
  const report = await renderRunSummary({
    summary: ['Cancel orders'],
    modifiers: ['trust'],
    testRuns: [],
    checks: [{ verb: 'lint', state: 'not-applicable' }],
    verdicts: [{ step: 'review', task: 'T001', verdict: 'PASS', endedAt: 0 }],
    reviews: [
      { step: 'review', agent: 'scope', content: { verdict: 'PASS', summary: 'In scope', findings: [finding] } },
    ],
    approvals: [],
    waivers: [],
    checksOff: [],
    gatesOff: [],
    reopenings: [
      { step: 'code', by: 'engine', reason: 'The review failed.\n- high, src/a.js:3: Anyone can cancel', at: 0 },
      { step: 'code', by: 'agent', reason: `BLOCKED: ${secrets.github_token} has expired`, at: 0 },
      { step: 'spec', by: 'person', reason: 'Ask @ann\r\n\r\n</details> first', at: 0 },
    ],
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
    'History: 1 failed review or check, 1 rejection or answer from a person, 1 report from an agent',
    '> The review failed.\n> \\- high, src/a.js:3: Anyone can cancel',
    '> BLOCKED: \\[masked\\] has expired',
    'Step spec was reopened.\n\n> Ask `@ann`\n>\n> \\</details\\> first',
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
  const report = await renderProof(proofOf('<b>|\n# *ann*'), 3);
  expect(tagsOf(report)).toEqual(tagsOf(await renderProof(proofOf('plain'), 3)));
  expect(report).toContain('and 4997 more');
  expect(report.length).toBeLessThan(1500);
});
