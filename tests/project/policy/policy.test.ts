import { describe, expect, test } from 'vitest';
import { acceptPolicy } from '../../support/accept.ts';
import { scene } from '../../support/scene.ts';
import { put } from '../../support/scratch.ts';
import { repo } from '../../support/worlds.ts';

const withPolicy = (text, name = '.strut.yml') => {
  const here = scene('no-test');
  here.repo.put({ [name]: text });
  return here;
};

/** What a write of source gets once a person has accepted the policy. */
async function askUnder(text, name?) {
  const here = withPolicy(text, name);
  await acceptPolicy(here);
  return here.askWrite('src/a.js');
}

const WARN = '# Équipe café\ngates:\n  test-first: warn\n';

describe('modes', () => {
  test('warn passes and tells the agent', async () => {
    expect(await askUnder(WARN)).toMatchObject({ decision: 'pass', gates: ['test-first'] });
  });

  test.each(['gates: { test-first: off }', 'gates: { test-first: { mode: off } }'])('%s is silent', async (text) => {
    expect(await askUnder(text)).toMatchObject({ decision: 'pass', text: '' });
  });

  test("a project's policy lies over the global one", async () => {
    const here = withPolicy('gates: { test-first: block }');
    put(here.home, { '.claude/strut/policy.yml': 'gates: { test-first: off }\nfiles: { other: [scripts/] }' });
    expect((await here.askWrite('src/a.js')).gates).toEqual(['test-first']);
    expect((await here.askWrite('scripts/a.js')).decision).toBe('pass');
  });
});

test('file rules come before the built-in ones', async () => {
  const here = withPolicy('files:\n  source: ["**/*.tf", docs/site/**]\n  test: [checks/**]\n');
  await acceptPolicy(here);
  const decisions = await Promise.all(
    ['a.tf', 'docs/site/a.js', 'checks/a.js', 'src/a.js'].map((path) => here.askWrite(path)),
  );
  expect(decisions.map(({ decision }) => decision)).toEqual(['deny', 'deny', 'pass', 'deny']);
});

test('protected branches may be globs', async () => {
  const here = scene((dir) => repo(dir, { '.strut.yml': 'branches: { protected: [release/*] }' }).branch('release/2'));
  expect((await here.askWrite('tests/a.test.js')).gates).toEqual(['branch']);
});

test.each([
  ['CRLF', WARN.replaceAll('\n', '\r\n')],
  ['a BOM', `\uFEFF${WARN}`],
  ['the name .strut.yaml', WARN, '.strut.yaml'],
  ['sections left empty', `${WARN}  branch:\nfiles:\nbranches:\n  # light_lines: 80\n`],
])('a policy with %s reads as the clean one', async (_, text, name) => {
  expect(await askUnder(text, name)).toMatchObject({ decision: 'pass', gates: ['test-first'] });
});

describe('a policy that cannot be read', () => {
  test.each([
    ['gates:\n\ttest-first: off\n', /\.strut\.yml:2:1: .*tab/i],
    ['gates:\n  test-frist: off\n', /:2:3: .*test-frist.*test-first/],
    ['gates:\n  branch: false\n', /:2:11: .*block.*warn.*off/],
    ['branches:\n  light_lines: many\n', /:2:16: /],
    [Buffer.from(`\uFEFF${WARN}`, 'utf16le'), /UTF-16/],
  ])('%j refuses changes and names the cause', async (text, cause) => {
    const here = withPolicy(text);
    expect(await here.askWrite('README.md')).toMatchObject({ decision: 'deny', text: expect.stringMatching(cause) });
    expect(await here.strut('status')).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
  });

  test('leaves reading, Stop and the repair open', async () => {
    const here = withPolicy('gates: [');
    expect((await here.call('Read', { file_path: 'src/cart.js' })).decision).toBe('pass');
    expect((await here.fire('Stop')).decision).toBe('pass');
    expect((await here.askWrite('.strut.yml', 'gates: {}')).decision).not.toBe('deny');
  });

  test('includes two files that both claim to be it', async () => {
    const here = withPolicy(WARN);
    here.repo.put({ '.strut.yaml': WARN });
    expect((await here.askWrite('README.md')).text).toMatch(/Both .*\.strut\.yml and .*\.strut\.yaml/);
  });
});
