import { expect, test } from 'vitest';
import { acceptPolicy } from '../../support/accept.ts';
import { bundle, exec } from '../../support/scratch.ts';
import { checksOf, policy, shop } from './checking.ts';

test.each(['here', 'in a worktree'])(
  "the advice for a branch %s gets it through, by the branch's own policy",
  async (where) => {
    const s = shop();
    s.repo.branch('work').commit(policy({ checks: { e2e: 'true' } }));
    await acceptPolicy(s);
    s.repo.git('switch', '-q', 'main');
    if (where !== 'here') s.repo.git('worktree', 'add', '-q', `${s.dir} work`, 'work');
    const [{ next }] = await (await checksOf(s)).problems(['e2e'], 'work');
    const line = `strut() { node ${bundle('strut')} "$@"; }; ${next.slice(5, -1)}`;
    expect((await exec('bash', ['-c', line], { home: s.home, cwd: s.dir })).code).toBe(0);
    expect(s.repo.ask('branch', '--show-current')).toBe('main');
    expect(await (await checksOf(s)).problems(['e2e'], 'work')).toEqual([]);
  },
);
