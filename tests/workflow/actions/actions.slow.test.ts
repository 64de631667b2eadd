import { expect, test } from 'vitest';
import { must } from '../../support/running-workflow.ts';
import { bundle, exec } from '../../support/scratch.ts';
import { secrets } from '../../support/secrets.ts';
import { CODE, hook, PR, perTask, running, step, subjects, TESTS, WORKED } from './flows.ts';

test('a drafted spec goes to a pull request that carries the evidence', async () => {
  const { s, gh, complete } = await running(
    [
      step('spec-lint'),
      { id: 'approve', completion: { require_approval: ['{spec}/'] } },
      step('branch'),
      perTask(
        { id: 'tests', run: 'checks', completion: { require_failing: true } },
        { id: 'code', run: 'checks', completion: { require_checks: ['test'] } },
        step('commit'),
      ),
      step('trace'),
      step('open-pr'),
    ],
    { change: `Sum $(it) <img src=x> @ann, fixes #1 with ${secrets.github_token}` },
  );
  await must(complete());
  await must(s.person('approve'));
  await must(s.person('waive', 'docs', '--for', '1h', '--reason', 'none needed'));
  await must(s.person('on'));
  for (const files of [{}, {}, TESTS, CODE, {}, {}]) {
    s.repo.put(files);
    await must(complete());
  }
  expect(await must(complete())).toContain('https://github.com/example/shop/pull/1');

  expect(subjects(s)).toBe('Sum the cart (T007)');
  expect(s.repo.ask('status', '--porcelain')).toBe('');
  expect(s.repo.ask('show', 'origin/002-totals:specs/002-totals/tasks.md')).toContain('[x] T007');
  const [{ title = '', body = '', isDraft } = {}] = gh.pulls;
  expect([title, isDraft]).toEqual(['Cart totals (T007)', false]);
  expect(body).toContain('Sum \\$(it) \\<img src=x\\> `@ann`, fixes `#1` with \\[masked\\]');
  expect(body).toMatch(/\| REQ-001: When .* \| AC-001: A cart .* \| tests\/cart.test.js:5 \| passed \|/);
  expect(body).toMatch(/tests \(T007\) \| red \| npm .*\n\| code \(T007\) \| green/);
  expect(body).toMatch(/approve \| specs\/002-totals\/spec.md/);
  expect(body).toMatch(/docs is waived .* none needed/);
  expect(body).not.toContain('ghp_');
});

test.each(['post-commit', 'pre-push'])(
  'killed in the %s hook, it ends with one commit and one pull request',
  async (name) => {
    const { s, gh, complete } = await running([perTask(PR)], WORKED);
    hook(s, name, `rm "$0"; kill -KILL "$STRUT_PID"; sleep 5`);
    const line = `export STRUT_PID=$$; exec "$0" "$1" complete`;
    const launch = { home: s.home, cwd: s.dir, env: { ...s.agentEnv, PATH: gh.PATH } };
    expect(await exec('sh', ['-c', line, process.execPath, bundle('strut-workflow')], launch)).toMatchObject({
      code: null,
    });
    await must(complete());
    expect([subjects(s), gh.pulls.length]).toEqual(['Sum the cart (T007)', 1]);
  },
);
