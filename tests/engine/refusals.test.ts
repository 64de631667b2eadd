import { describe, expect, test } from 'vitest';
import { adviceIn } from '../support/advice.ts';
import { scene } from '../support/scene.ts';
import { secrets } from '../support/secrets.ts';
import { repo, SPEC, worlds } from '../support/worlds.ts';

const STARTS = {
  ...worlds,
  detached: (dir) => repo(dir).git('switch', '-q', '--detach'),
  'a bare branch': (dir) => repo(dir).branch('wip'),
  'a branch cut from origin/main': (dir) => repo(dir).git('switch', '-qc', 'feat/tax', 'origin/main'),
  'a spec drafted on main': (dir) => repo(dir).put({ 'specs/007-tax/spec.md': SPEC }),
  'OpenSpec on main': (dir) => repo(dir, { 'specs/001-cart/spec.md': null, 'openspec/changes/a/proposal.md': SPEC }),
  'a spec of the same slug': (dir) => repo(dir, { 'specs/004-new/spec.md': SPEC }),
};

test.each(Object.keys(STARTS))('from %s, one refusal is all it takes', async (name) => {
  const here = scene(STARTS[name]);
  for (const advice of adviceIn((await here.askWrite('src/new.js')).text)) {
    if ('run' in advice && advice.run.startsWith('git ')) here.repo.git(...advice.run.split(' ').slice(1));
    else if ('run' in advice) expect(await here.strut(...advice.run.split(' ').slice(1))).toMatchObject({ code: 0 });
    else expect(await here.write(advice.write, advice.content)).toMatchObject({ decision: 'pass' });
  }
  expect(await here.askWrite('src/new.js')).toMatchObject({ decision: 'pass', text: '' });
});

describe('a refusal', () => {
  test('lists every unmet gate in the order to fix them, and repeats no secret', async () => {
    const { gates, text } = await scene((dir) => repo(dir).branch('wip')).askWrite(
      'src/a.js',
      `'${secrets.github_token}'`,
    );
    expect(gates).toEqual(['secret-scan', 'spec-gate', 'test-first', 'remote-tracking']);
    expect(text).not.toContain(secrets.github_token);
  });

  test('names the branch after a spec that is being drafted', async () => {
    const { gates, text } = await scene(STARTS['a spec drafted on main']).askWrite('src/a.js');
    expect(gates).toEqual(['branch', 'test-first']);
    expect(text).toContain('`strut branch 007-tax`');
  });

  test('says where its paths start when the agent stands elsewhere', async () => {
    const [here, other] = [scene('ready'), scene('main')];
    expect((await here.askWrite(`${other.dir}/src/a.js`)).text).toContain(`start from ${other.dir}.`);
  });
});
