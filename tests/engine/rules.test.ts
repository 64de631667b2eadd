import { describe, expect, test } from 'vitest';
import { scene, warmth } from '../support/scene.ts';
import { put } from '../support/scratch.ts';
import { repo } from '../support/worlds.ts';

const POLICY = `rules:
  - id: frozen
    paths: [vendor, "**/*.pem", dist/keep/, "!vendor/NOTES.md"]
    message: Vendored files stay as they came.
  - id: lockfile
    paths: deps.lock
    generated: true
    message: The lock file is generated.
    next: run \`make lock\`
  - { id: no-apply, command: [terraform apply, npm publish], message: People deploy. }
  - { id: careful, command: kubectl delete, message: This reaches the cluster., mode: ask }
  - { id: noisy, paths: [NEWS.md], message: Keep it short., mode: warn }
`;
const FILES = { '.strut.yml': POLICY, 'vendor/a.txt': 'a\n', 'deps.lock': '1\n', 'infra/main.txt': '' };
const ruled = () => scene((dir) => repo(dir, FILES).put({ 'dist/keep/a.txt': '', 'dist/other/b.txt': '' }));
const bash = (here, command) => here.call('Bash', { command });

test('rules judge effects, and not text', async () => {
  const here = ruled();
  const cases = [
    ['sed -i s/a/b/ vendor/a.txt', 'deny frozen'],
    ['cd vendor && echo x > new.txt', 'deny frozen'],
    ['mv vendor/a.txt b.txt', 'deny frozen'],
    ['mv README.md vendor/', 'deny frozen'],
    ['mv vendor third-party', 'deny frozen'],
    ['git rm vendor/a.txt', 'deny frozen'],
    ['rm -r vendor', 'deny frozen'],
    ['rm -r dist', 'deny frozen'],
    ['touch docs/x.pem', 'deny frozen'],
    [`python3 -c "open('vendor/a.txt','w').write('x')"`, 'deny frozen'],
    ['echo 2 > deps.lock', 'deny lockfile'],
    ['cd infra && sudo env A=1 terraform apply', 'deny no-apply'],
    ['cd .. && /usr/bin/terraform -chdir=shop/infra apply saved.plan', 'deny no-apply danger'],
    [`bash -c 'echo $(npm publish)'`, 'deny no-apply'],
    ['kubectl -n shop delete pod a', 'ask careful'],
    ['echo x >> NEWS.md', 'pass noisy'],
    ['rm -r dist/other', 'pass'],
    ['cat vendor/a.txt && cp vendor/a.txt copy.txt', 'pass'],
    ['echo x > vendor/NOTES.md; echo x > vendors.txt', 'pass'],
    ['terraform plan && terraform apply --help', 'pass'],
    ['echo terraform apply; grep "npm publish" README.md', 'pass'],
    ['cat > notes.md <<EOF\nterraform apply\nrm vendor/a.txt\nEOF', 'pass'],
  ];
  for (const [command, expected] of cases) {
    const { decision, gates } = await bash(here, command);
    expect([command, [decision, ...gates].join(' ')]).toEqual([command, expected]);
  }
  expect((await here.askWrite('deps.lock')).text).toContain(
    '[lockfile] The lock file is generated. Next: run `make lock`',
  );
});

test('a commit of such a path is refused, and the advice gets it through', async () => {
  const here = ruled();
  here.repo.put({ 'vendor/a.txt': 'b\n', 'deps.lock': '2\n' }).git('add', '-A');
  const { text, gates } = await bash(here, 'git commit -m x');
  expect(gates).toEqual(['frozen']);
  const [, advice] = /run `(.+?)`/.exec(text);
  expect((await bash(here, `${advice} && git commit -m x`)).decision).toBe('pass');
});

test('what a program changes unseen is reported, unless it is generated', async () => {
  const here = ruled();
  const after = async (files) => {
    const call = { tool_name: 'Bash', tool_input: { command: 'make' }, tool_use_id: Object.keys(files)[0] };
    await here.fire('PreToolUse', call);
    here.repo.put(files);
    return (await here.fire('PostToolUse', call)).gates;
  };
  expect(await after({ 'deps.lock': '22\n' })).toEqual([]);
  expect(await after({ 'vendor/a.txt': 'bb\n' })).toContain('frozen');
});

test('a rule shows in explain, status and the log, and can be waived', async () => {
  const here = ruled();
  expect((await here.strut('explain', 'npm publish')).stdout).toMatch(/frozen +passes.*no-apply +refuses/s);
  expect((await here.strut('status')).stdout).toMatch(/Rule +noisy \(project, warn\)/);
  await bash(here, 'npm publish');
  expect((await here.strut('log')).stdout).toContain('no-apply');
  expect((await here.person('waive', 'no-apply', '--for', '5m', '--reason', 'release')).code).toBe(0);
  expect((await bash(here, 'npm publish')).decision).toBe('pass');
});

describe('a global rule', () => {
  const GLOBAL = { '.claude/strut/policy.yml': 'rules: [{ id: no-apply, command: helm install, message: No. }]' };

  test.each([POLICY, 'rules: [{ id: no-apply, command: helm install, message: Yes., mode: off }]'])(
    "outlasts a project's rule of the same id",
    async (policy) => {
      const here = scene((dir) => repo(dir, { '.strut.yml': policy }));
      put(here.home, GLOBAL);
      await here.person('trust');
      expect((await bash(here, 'helm install x')).gates).toEqual(['no-apply']);
    },
  );

  test('is switched off only by a trusted project', async () => {
    const here = scene((dir) => repo(dir, { '.strut.yml': 'gates: { no-apply: off }' }));
    put(here.home, GLOBAL);
    const shared = warmth(here);
    const ask = () => here.fire('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'helm install x' } }, shared);
    expect(await ask()).toMatchObject({ decision: 'deny', text: expect.stringContaining('strut trust') });
    await here.person('trust');
    expect((await ask()).decision).toBe('pass');
  });
});

test.each([
  ['rules:\n  - id: a\n    message: M', /:2:9: .*needs `paths` or `command`/],
  ['rules:\n  - id: a\n    paths: [x]', /:2:\d+: .*needs `message`/],
  ['rules:\n  - id: a\n    path: [x]\n    message: M', /:3:5: .*Did you mean `paths`/],
  ['rules:\n  - { id: git, paths: x, message: M }', /:2:11: strut already uses/],
  ['rules:\n  - { id: branch, paths: x, message: M }', /:2:11: strut already uses/],
  ['rules:\n  - { id: a, paths: x, message: M }\n  - { id: a, paths: y, message: M }', /:3:11: An earlier rule/],
  ['rules:\n  - { id: a b, paths: x, message: M }', /:2:11: .*one word/],
  ['rules:\n  - { id: a, paths: /etc/**, message: M }', /:2:21: .*project root/],
  ['rules:\n  - { id: a, paths: ["src\\\\gen"], message: M }', /forward slashes/],
  ['rules:\n  - { id: a, paths: "!x", message: M }', /Exceptions alone/],
  ['rules:\n  - { id: a, command: "npm publish:*", message: M }', /wildcards/],
  ['rules:\n  - { id: a, command: "a && b", message: M }', /operators/],
  ['rules:\n  - { id: apply, command: x, message: M }\ngates: { aply: off }', /:3:10: .*Did you mean `apply`/],
  ['gates: { somebody-elses: warn }', /optional: true/],
])('%j is a mistake', async (policy, message) => {
  const here = scene((dir) => repo(dir, { '.strut.yml': policy }, { remote: false }));
  expect(await here.askWrite('README.md')).toMatchObject({ gates: ['policy'], text: expect.stringMatching(message) });
});

test('a gate that only some machines have may be named as optional', async () => {
  const here = scene((dir) => repo(dir, { '.strut.yml': 'gates: { somebody-elses: { mode: warn, optional: true } }' }));
  expect((await here.askWrite('README.md')).decision).toBe('pass');
});
