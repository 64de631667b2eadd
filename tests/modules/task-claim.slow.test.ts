import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runClient } from '../support/real-client.ts';
import { Repo } from '../support/repo.ts';
import { scene } from '../support/scene.ts';
import { installedHome, put } from '../support/scratch.ts';

test('three real clients in three worktrees each see another task, and killing one frees its task', async () => {
  const list = '- [ ] T001 One\n- [ ] T002 Two\n- [ ] T003 Three\n';
  const here = scene((dir) => new Repo(dir).init().commit({ 'TODO.md': list }), await installedHome());
  const names = ['a', 'b', 'c'];
  for (const name of names) here.repo.git('worktree', 'add', '-q', `../${name}`);
  const [pids, seen] = [new Map(), []];
  const release = join(here.home, 'release');
  const wait = { tool: 'Bash', input: { command: `timeout 60 sh -c 'until [ -e ${release} ]; do sleep 0.1; done'` } };
  const runs = names.map((name, at) =>
    runClient({
      home: here.home,
      cwd: join(here.dir, '..', name),
      onStart: (pid) => pids.set(at, pid),
      script(results, request) {
        seen[at] ??= /Your task is (T\d+)/.exec(JSON.stringify(request))?.[1] ?? 'none';
        return results.length ? undefined : wait;
      },
    }),
  );
  const states = async () => JSON.parse((await here.person('tasks', 'status', '--json')).stdout).tasks;
  try {
    await expect.poll(() => seen.filter(Boolean).length, { timeout: 60_000 }).toBe(3);
    expect(seen.toSorted()).toEqual(['T001', 'T002', 'T003']);
    process.kill(pids.get(1), 'SIGKILL');
    await expect
      .poll(async () => (await states()).flatMap(({ task, state }) => (state === 'free' ? [task] : [])), {
        timeout: 20_000,
      })
      .toEqual([seen[1]]);
  } finally {
    put(here.home, { release: '' });
    await Promise.all(runs);
  }
  expect((await states()).map(({ state }) => state)).toEqual(['free', 'free', 'free']);
});
