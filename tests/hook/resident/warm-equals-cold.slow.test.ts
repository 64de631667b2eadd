import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { prepared } from '../../support/prepared.ts';
import { scene, warmth } from '../../support/scene.ts';
import { put } from '../../support/scratch.ts';
import { repo, SPEC, TEST } from '../../support/worlds.ts';

/** The resident caches facts only about files that have not changed for a moment. This is longer than that. */
const SETTLE_MS = 40;
const OLD_TEST = "test('old', () => old());\n";
const sameSize = (text) => text.replace(/^./gm, '#').replace(/^#./gm, '//');
const files =
  (entries) =>
  ({ repo }) =>
    repo.put(entries);
const git =
  (...args) =>
  ({ repo }) =>
    repo.git(...args);

/** What may happen to a project behind the resident's back. One that git refuses changes nothing. */
const CHANGES = {
  'to main': git('switch', 'main'),
  'to the named branch': git('switch', '001-cart'),
  'to the unnamed branch': git('switch', 'search'),
  detach: git('switch', '--detach'),
  stage: git('add', '-A'),
  commit: ({ repo }) => repo.commit(),
  'undo a commit': git('reset', '--keep', 'HEAD~1'),
  stash: git('stash', '-u'),
  'main catches up': git('branch', '-f', 'main', 'HEAD'),
  'pack refs': git('pack-refs', '--all'),
  untrack: git('branch', '--unset-upstream'),
  track: ({ repo }) => repo.push(),
  'new remote default': git('remote', 'set-head', 'origin', 'search'),
  'write a test': files({ 'tests/new.test.js': TEST }),
  'comment it out': files({ 'tests/new.test.js': sameSize(TEST) }),
  'delete it': files({ 'tests/new.test.js': null }),
  'copy the old test': files({ 'tests/new.test.js': OLD_TEST }),
  'delete the old test': files({ 'tests/old.test.js': null }),
  'write a spec': files({ 'specs/009-other/spec.md': SPEC }),
  'empty it': files({ 'specs/009-other/spec.md': '' }),
  'delete the specs': files({ specs: null }),
  'ignore the test': files({ 'tests/.gitignore': 'new.*\n' }),
  'ignore source': files({ '.git/info/exclude': 'src/\n' }),
  'ignore nothing': files({ '.git/info/exclude': 'xyz/\n', 'tests/.gitignore': null }),
  'ignore globally': ({ home }) =>
    put(home, { '.gitconfig': '[include]\npath = more', more: '[core]\nexcludesFile = ~/skip', skip: 'a.js' }),
  'stop that': ({ home }) => put(home, { more: '' }),
  'lax policy': files({ '.strut.yml': 'gates: { test-first: off }' }),
  'other classes': files({ '.strut.yml': 'files: { other: [tests/] } ' }),
  'broken policy': files({ '.strut.yml': 'gates: { test-first: oof }' }),
  'no policy': files({ '.strut.yml': null }),
};

const build = (dir) =>
  repo(dir, { 'tests/old.test.js': OLD_TEST })
    .branch('001-cart')
    .push()
    .branch('search')
    .push()
    .put({ 'tests/new.test.js': TEST, 'specs/009-other/spec.md': SPEC });

async function walk(steps) {
  const here = scene((dir) => prepared('warm equals cold', dir, build));
  const warm = warmth(here);
  const call = { tool_name: 'Write', tool_input: { file_path: 'src/a.js', content: 'a\n' } };
  // Each call is in a session of its own, as some notices are given once in a session, and one once for a branch.
  const ask = (shared?) => {
    here.repo.put({ '.git/strut-push-reminders': null });
    return here.fire('PreToolUse', { ...call, session_id: randomUUID() }, shared);
  };
  await sleep(SETTLE_MS);
  const first = await ask(warm);
  if (!steps.length) expect(first).toEqual(await ask());
  for (const [name, settles] of steps) {
    try {
      CHANGES[name](here);
    } catch {}
    if (settles) await sleep(SETTLE_MS);
    expect(await ask(warm), name).toEqual(await ask());
  }
  warm.store.close();
}

test('each change counts on the very next call', async () => {
  await walk([]);
  for (const name of Object.keys(CHANGES)) await walk([[name, false]]);
  await walk([
    ['copy the old test', true],
    ['delete the old test', false],
  ]);
  await walk([
    ['ignore globally', true],
    ['stop that', false],
  ]);
});

test('whatever changes outside, in whatever order, warm equals cold', async () => {
  const step = fc.tuple(fc.constantFrom(...Object.keys(CHANGES)), fc.boolean());
  const numRuns = Number(process.env.WALKS ?? 2);
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 12, maxLength: 12 }), walk), {
    seed: 5,
    numRuns,
    endOnFailure: true,
  });
}, 900_000);
