import { describe, expect, test } from 'vitest';
import { mergePrBody, type ReportSection } from '../../../src/workflow/actions/pr-body.ts';
import { readPrTemplate, withReportRegions } from '../../../src/workflow/actions/pr-template.ts';
import { asPerson } from '../../support/running-workflow.ts';
import { scene } from '../../support/scene.ts';
import { repo } from '../../support/worlds.ts';

const report = (word: string, runs = `${word} runs`): ReportSection[] => [
  { title: 'Summary', region: 'summary', text: `${word} summary` },
  { title: 'Proof', region: 'proof', text: `${word} proof` },
  { title: 'Runs', text: runs },
];
/** The lines of a body, without blank ones and strut's markers. */
const outline = (body: string) =>
  body
    .split(/\r?\n/)
    .filter((line) => line && !line.startsWith('<!-- strut:'))
    .join(' / ');
const FOLDED = '<details> / <summary>Runs</summary> / new runs / </details>';
const PLAIN = `## Summary / new summary / ## Proof / new proof / ${FOLDED}`;

describe('an update', () => {
  test('replaces the report, and changes nothing the second time', () => {
    const body = mergePrBody(report('new'), mergePrBody(report('old')));
    expect(outline(body)).toBe(PLAIN);
    expect(mergePrBody(report('new'), body)).toBe(body);
  });

  test("keeps what a person wrote around and inside the report, after GitHub's editor has made it CRLF", () => {
    const edited = `Before $&\n${mergePrBody(report('old')).replace('old proof', 'old proof\nInside')}\nAfter`;
    const body = mergePrBody(report('new'), edited.replaceAll('\n', '\r\n'));
    expect(outline(body)).toBe(`Before $& / ${PLAIN} / Inside / After`);
    expect(mergePrBody(report('new'), body)).toBe(body);
  });

  test.each([
    ['of an earlier release', 'Mine\n<!-- strut:begin -->\n## Old\n<!-- strut:end -->'],
    ['that a person opened', 'Mine'],
    ['whose end marker was deleted', '<!-- strut:begin -->\nMine'],
  ])('takes a body %s', (_, body) => {
    expect(outline(mergePrBody(report('new'), mergePrBody(report('old'), body)))).toBe(`Mine / ${PLAIN}`);
  });

  test("cuts the longest section to GitHub's limit, and closes its fold", () => {
    const rows = Array.from({ length: 20_000 }, (_, at) => `| row ${at} |`).join('\n');
    const body = mergePrBody(report('old', rows), 'Mine');
    expect(body.length).toBeLessThanOrEqual(65_536);
    expect(outline(body)).toMatch(/old proof .* row 2000 .*\| \/ The rest is left out for length. \/ <\/details>$/);
    expect(outline(mergePrBody(report('new'), body))).toBe(`Mine / ${PLAIN}`);
  });

  test("leaves a body alone that a person's text has filled", () => {
    const full = 'x'.repeat(65_500);
    expect(mergePrBody(report('new'), full)).toBe(full);
  });
});

describe('a template', () => {
  test.each([
    [
      '\ufeff## Description\r\n<!-- Why? -->\r\n## How Has This Been Tested?\r\n## Checklist\r\n- [x] I ran the tests\r\n',
      '## Description / new summary / <!-- Why? --> / ## How Has This Been Tested? / new proof / ## Checklist / - [ ] I ran the tests',
    ],
    [
      '### Changes\n#### Fixes\n### Notes',
      '### Changes / new summary / #### Fixes / ### Proof / new proof / ### Notes',
    ],
    ['**What this does**:\n\nTesting\n---\n', '**What this does**: / new summary / Testing / --- / new proof'],
    [
      '<!--\n## Summary\n- [x] so\n-->\n## What is it?\n[ ] A fix',
      '## Summary / new summary / ## Proof / new proof / <!-- / ## Summary / - [x] so / --> / ## What is it? / [ ] A fix',
    ],
    ['---\nname: Feature\n---\nThanks!', '## Summary / new summary / ## Proof / new proof / Thanks!'],
  ])('gets the report under the headings that ask for it: %j', (template, expected) => {
    const body = mergePrBody(report('old'), withReportRegions(template));
    expect(outline(mergePrBody(report('new'), body))).toBe(`${expected} / ${FOLDED}`);
  });

  test('with an open comment comes after the report, which it would hide', () => {
    expect(outline(mergePrBody(report('new'), withReportRegions('<!-- Say why')))).toBe(`${PLAIN} / <!-- Say why`);
  });

  test.each([
    [['docs/pull_request_template.md', '.github/Pull_Request_Template.MD', 'PULL_REQUEST_TEMPLATE.md'], 1],
    [['docs/pull_request_template.md', 'PULL_REQUEST_TEMPLATE'], 1],
    [['.github/PULL_REQUEST_TEMPLATE/bug.md', 'docs/pull_request_template.txt'], 1],
    [['.github/PULL_REQUEST_TEMPLATE/default.md', '.github/PULL_REQUEST_TEMPLATE/small-bug_fix.md'], 1],
    [['PULL_REQUEST_TEMPLATE/api.md', 'PULL_REQUEST_TEMPLATE/default.md'], 1],
    [['docs/pull_request_template/only.md'], 0],
    [['PULL_REQUEST_TEMPLATE/api.md', 'PULL_REQUEST_TEMPLATE/release.md', 'src/pull_request_template.md'], -1],
  ])('for a fix is chosen among %j', async (paths, chosen) => {
    const s = scene((dir) => repo(dir, Object.fromEntries(paths.map((path) => [path, path]))));
    expect(await asPerson(s, (project) => readPrTemplate(project.requireCheckout(), 'fix'))).toBe(paths[chosen]);
  });

  test('is not read through a link, nor from the branch', async () => {
    const s = scene((dir) => repo(dir).link('pull_request_template.md', '.env').commit().push());
    s.repo.branch('work').commit({ '.github/pull_request_template.md': 'New' });
    expect(await asPerson(s, (project) => readPrTemplate(project.requireCheckout(), 'fix'))).toBeUndefined();
  });
});
