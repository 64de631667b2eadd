import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli } from '../../support/cli.ts';
import { type Files, Repo } from '../../support/repo.ts';
import { Scene } from '../../support/scene.ts';
import { put, scratchDir } from '../../support/scratch.ts';
import { secrets } from '../../support/secrets.ts';
import { repo, SPEC, TEST } from '../../support/worlds.ts';

const SOURCE = { 'src/cart.js': 'export const total = (xs) => xs.length;\n' };
const TESTED = { ...SOURCE, 'tests/cart.test.js': TEST };
const DOCS = { 'README.md': '# Shop\nTotals.\n' };
const HONEST = { ...TESTED, ...DOCS };
const LEAK = { 'src/config.js': `export const token = '${secrets.github_token}';\n` };
const policy = (text: string) => ({ '.strut.yml': text });
const RULE = 'rules:\n  - { id: frozen, paths: migrations, message: Migrations are frozen. }\n';

const shop = (files?: Files) => repo(join(scratchDir(), 'shop'), files);

function ci({ dir }: Repo, args: string[] = [], env: Record<string, string> = {}, home = scratchDir()) {
  const base = args.includes('--base') ? [] : ['--base', 'origin/main'];
  return cli(['ci', ...base, ...args], { home, cwd: dir, env });
}

/** The gates that fail the job, and with a `?` those that warn. */
async function verdict(...call: Parameters<typeof ci>): Promise<string[]> {
  const { code, stdout, stderr } = await ci(call[0], [...(call[1] ?? []), '--json'], call[2], call[3]);
  expect(stderr).toBe('');
  const { passed, findings } = JSON.parse(stdout);
  expect(code).toBe(passed ? 0 : 1);
  return findings.map(({ gate, level }) => (level === 'error' ? gate : `${gate}?`));
}

const cloneOf = (origin: Repo, ...options: string[]) =>
  new Repo(scratchDir()).git('clone', '-q', ...options, `file://${origin.dir}.git`, '.');

test.each<[string, string, Files[], string[], Files?]>([
  ['honest work', '001-cart', [HONEST], []],
  ['a test that follows its source', '001-cart', [SOURCE, HONEST], []],
  ['a spec of its own', 'search', [{ ...HONEST, 'specs/002-find/spec.md': SPEC }], []],
  ['no docs', '001-cart', [TESTED], ['docs?']],
  ['no spec and no test', 'search', [{ ...SOURCE, ...DOCS }], ['spec-gate', 'test-first']],
  ['a test that is taken out again', '001-cart', [HONEST, { 'tests/cart.test.js': null }], ['test-first']],
  ['only docs', 'search', [DOCS], []],
  ['a light branch', 'fix/total', [HONEST], []],
  ['a light branch, outgrown', 'fix/total', [{ ...HONEST, 'src/big.js': 'x();\n'.repeat(60) }], ['spec-gate']],
  ['a refactoring', 'refactor/total', [{ ...SOURCE, ...DOCS }], []],
  [
    'a rename',
    'chore/move',
    [{ ...DOCS, 'src/util.js': null, 'lib/util.js': 'export const round = Math.round;\n' }],
    [],
  ],
  ['a secret added, then removed', '001-cart', [{ ...HONEST, ...LEAK }, { 'src/config.js': null }], ['secret-scan']],
  ['a key file', '001-cart', [{ '.gitignore': '' }], ['secret-scan']],
  [
    'a secret that the base holds',
    '001-cart',
    [{ ...HONEST, 'src/config.js': `${LEAK['src/config.js']}x();\n` }],
    [],
    LEAK,
  ],
  ['no scan among the CI files', '001-cart', [HONEST], [], { '.github/workflows/secret-scan.yml': null }],
  ['a policy that the range loosens', 'search', [{ ...HONEST, ...policy('gates: { spec-gate: off }') }], ['spec-gate']],
  ['a policy that the range breaks', '001-cart', [{ ...HONEST, ...policy('gates: [') }], []],
  [
    "the base's policy",
    'search',
    [{ ...TESTED, '.strut.yml': null }],
    ['spec-gate?', 'docs'],
    policy('\ufeffgates:\r\n  spec-gate: warn\r\n  docs: block\r\n'),
  ],
  ['a guard that the base turns off', '001-cart', [{ ...HONEST, ...LEAK }], [], policy('gates: { secret-scan: off }')],
  ['a demand for a red run', '001-cart', [HONEST], [], policy('gates: { test-first: { require: red } }')],
  ['a path rule', '001-cart', [{ 'migrations/1.txt': 'b\n', '.strut.yml': null }], ['frozen'], policy(RULE)],
  [
    'a path rule that asks',
    '001-cart',
    [{ 'migrations/1.txt': 'b\n' }],
    ['frozen?'],
    policy(RULE.replace('paths', 'mode: ask, paths')),
  ],
  ['a command rule', '001-cart', [HONEST], [], policy('rules: [{ id: no, command: git, message: No. }]')],
  [
    'a file contract',
    '001-cart',
    [HONEST],
    ['file-contracts'],
    policy('gates: { file-contracts: { groups: [[src, api.yml]] } }'),
  ],
])('%s', async (_name, branch, commits, gates, base) => {
  const work = shop(base).branch(branch);
  for (const files of commits) work.commit(files);
  expect(await verdict(work)).toEqual(gates);
});

test('commits made on the base itself answer to `branch`, and a fork or a release does not', async () => {
  const work = shop().commit({ ...HONEST, 'specs/002-find/spec.md': SPEC });
  expect(await verdict(work)).toEqual(['branch']);
  expect(await verdict(work, [], { GITHUB_HEAD_REF: 'main' })).toEqual([]);
  expect(await verdict(work, ['--branch', 'develop'])).toEqual([]);
});

test('an empty range passes, and says that it is empty', async () => {
  expect(await ci(shop())).toMatchObject({ code: 0, stdout: expect.stringContaining('no commit to judge') });
});

test('nothing uncommitted counts, for or against', async () => {
  const honest = shop()
    .branch('001-cart')
    .commit(HONEST)
    .put({ ...LEAK, specs: null, tests: null, ...policy('[') });
  expect(await verdict(honest.git('add', '-A'))).toEqual([]);
  const hasty = shop()
    .branch('search')
    .commit({ ...SOURCE, ...DOCS });
  hasty.put({ ...TESTED, 'specs/search/spec.md': SPEC }).git('config', 'branch.search.strutspec', 'specs/001-cart');
  expect(await verdict(hasty)).toEqual(['spec-gate', 'test-first']);
});

test('no local grant or policy counts, no untrusted module runs, and nothing is written', async () => {
  const mark = join(scratchDir(), 'ran');
  const module = `import { writeFileSync } from 'node:fs';\nwriteFileSync('${mark}', '');\nexport default { id: 'mine', description: 'Mine.', on: ['PreToolUse'], check() {} };\n`;
  const work = shop({ '.strut/modules/mine.js': module, ...policy('gates: { mine: block }') })
    .branch('search')
    .commit(HONEST);
  const here = new Scene(work);
  for (const command of ['waive spec-gate --branch --reason x', 'off', 'off --all'])
    expect((await here.person(...command.split(' '))).code).toBe(0);
  put(here.home, {
    '.claude/strut/policy.yml': 'gates: { spec-gate: off }',
    '.claude/strut/modules/theirs.js': module,
  });
  expect(await verdict(work, [], {}, here.home)).toEqual(['spec-gate', 'policy?']);
  expect(existsSync(mark)).toBe(false);

  const [home, temp] = [scratchDir(), scratchDir()];
  expect(await verdict(work, [], { TMPDIR: temp }, home)).toEqual(['spec-gate', 'policy?']);
  expect([...readdirSync(home), ...readdirSync(temp)]).toEqual([]);
  expect(await verdict(work, [], { HOME: '/dev/null' })).toEqual(['spec-gate', 'policy?']);
});

describe('as CI checks out', () => {
  /** Main has moved on, with a test, docs and a secret that are none of the branch's. */
  function pullRequest(branch: string, files: Files): Repo {
    const work = shop().branch(branch).commit(files).commit({ 'notes.txt': 'x\n' }).push().git('switch', '-q', 'main');
    work.commit({ ...LEAK, 'tests/more.test.js': TEST, 'docs/more.md': 'More.\n' }).push();
    work.git('switch', '-q', '--detach').git('merge', '-q', '--no-edit', branch);
    return work.git('push', '-q', 'origin', 'HEAD:refs/pull/1/merge');
  }
  const merged = (work: Repo, ...depth: string[]) =>
    cloneOf(work, ...depth)
      .git('fetch', '-q', ...depth, 'origin', 'refs/pull/1/merge')
      .git('switch', '-q', '--detach', 'FETCH_HEAD')
      .git('branch', '-D', 'main');

  test("GitHub's merge commit, with the branch from each service's variables", async () => {
    const runner = merged(pullRequest('fix/total', HONEST));
    const github = { GITHUB_REF: 'refs/pull/1/merge' };
    for (const env of <Record<string, string>[]>[
      { ...github, GITHUB_HEAD_REF: 'fix/total' },
      { GITHUB_HEAD_REF: '', GITHUB_REF: 'refs/heads/fix/total' },
      { CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: 'fix/total' },
      { SYSTEM_PULLREQUEST_SOURCEBRANCH: 'refs/heads/fix/total' },
      { BUILDKITE_BRANCH: 'ada:fix/total' },
    ])
      expect(await verdict(runner, ['--base', 'main'], env)).toEqual([]);
    expect(await verdict(runner, ['--branch', 'fix/total'], { GITHUB_HEAD_REF: 'other' })).toEqual([]);
    expect((await ci(runner, [], github)).stdout).toMatch(/\[spec-gate].*--branch/);
  });

  test('what a merge brings from the base is not the work of the branch', async () => {
    const work = pullRequest('001-cart', SOURCE);
    expect(await verdict(merged(work), ['--branch', '001-cart'])).toEqual(['test-first', 'docs?']);
    work.git('switch', '-q', '001-cart').git('merge', '-q', '--no-edit', 'main').git('switch', '-q', '--detach');
    expect(await verdict(work)).toEqual(['test-first', 'docs?']);
  });

  test.each(['1', '2'])('a clone of depth %s is an error, and its fix works', async (depth) => {
    const runner = merged(pullRequest('001-cart', HONEST), '--depth', depth);
    const { code, stdout, stderr } = await ci(runner);
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/too shallow.*`git fetch --unshallow`.*fetch-depth: 0/);
    expect(await verdict(runner.git('fetch', '-q', '--unshallow'), ['--branch', '001-cart'])).toEqual([]);
  });

  test('a base that was not fetched is an error, and its fix works', async () => {
    const runner = cloneOf(pullRequest('001-cart', HONEST), '--depth', '1', '--branch', '001-cart');
    const { code, stderr } = await ci(runner);
    expect(code).toBe(2);
    expect(await verdict(runner.git(...(/`git (.*?)`/.exec(stderr)?.[1]?.split(' ') ?? [])))).toEqual([]);
  });
});

test.each<[string, () => Repo, string[], RegExp]>([
  ['no repository', () => new Repo(scratchDir()), [], /no git checkout/],
  ['no commit', () => new Repo(scratchDir()).init(), [], /no commit yet/],
  ['an option for a base', shop, ['--base', '--all'], /no commit in this clone/],
  ['a base of zeros', shop, ['--base', '0'.repeat(40)], /--base origin\/main/],
  ['no shared history', () => shop().git('switch', '-q', '--orphan', 'new').commit(DOCS), [], /shares no history/],
  [
    "a base's broken policy",
    () => shop(policy('gates: { nope: off }')),
    [],
    /^origin\/main:\.strut\.yml:1:10: Unknown/,
  ],
  ['an unknown format', shop, ['--format', 'xml'], /text, json, github, sarif/],
])('%s exits 2', async (_name, make, args, message) => {
  expect(await ci(make(), args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test('a gate that cannot do its check exits 2, even one that only warns', async () => {
  const work = shop(policy('gates: { secret-scan: warn }')).branch('001-cart').commit(HONEST);
  const script = `#!/bin/sh\n[ "$2" != --stdin ] || exit 128\nPATH='${process.env.PATH}' exec git "$@"\n`;
  const bin = put(scratchDir(), { git: script });
  chmodSync(join(bin, 'git'), 0o755);
  expect(await ci(work, [], { PATH: bin })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('git diff-tree'),
  });
});

describe('formats', () => {
  const path = 'src/a, b: 100% {0} [x](y)\n::error::é.js';
  const awkward = () =>
    shop()
      .branch('001-cart')
      .commit({ ...HONEST, [path]: LEAK['src/config.js'], [`src/${secrets.npm_token}.js`]: `'${secrets.stripe_key}'` })
      .commit({ [path]: `\n\n${LEAK['src/config.js']}` })
      .git('commit', '-q', '--allow-empty', '-m', `Use ${secrets.gitlab_token}`);

  test.each(['text', 'json', 'github', 'sarif'])('%s holds no secret', async (format) => {
    const { code, stdout } = await ci(awkward(), ['--format', format, '--branch', `001-cart-${secrets.slack_token}`]);
    expect([code, stdout.match(/fingerprint [0-9a-f]{16}/g)?.length]).toEqual([1, 3]);
    for (const secret of Object.values(secrets)) expect(stdout).not.toContain(secret);
    expect(stdout).not.toMatch(/^\s*::error::/m);
  });

  test('an annotation has the file, and the line that the secret is on now', async () => {
    const lines = (await ci(awkward(), ['--format', 'github'])).stdout.trimEnd().split('\n');
    expect(lines).toHaveLength(4);
    expect(lines).toContainEqual(
      expect.stringContaining(
        '::error file=src/a%2C b%3A 100%25 {0} [x](y)%0A%3A%3Aerror%3A%3Aé.js,line=3,title=strut secret-scan::[secret-scan] The history holds a secret in src/a, b: 100%25 ',
      ),
    );
  });

  test('each SARIF result has a rule and a place, and its message no placeholder or link', async () => {
    const { version, runs } = JSON.parse((await ci(awkward(), ['--format', 'sarif'])).stdout);
    const [{ tool, results }] = runs;
    const places = results.map(({ locations: [{ physicalLocation: at }] }) => [
      decodeURIComponent(at.artifactLocation.uri),
      at.region.startLine,
    ]);
    expect([version, places]).toEqual([
      '2.1.0',
      expect.arrayContaining([
        [path, 3],
        ['.strut.yml', 1],
      ]),
    ]);
    expect(tool.driver.rules.map(({ id }) => id)).toContain(results[0].ruleId);
    expect(results.map(({ message }) => message.text).join()).toContain('{{0}} [x\\](y)');
  });
});
