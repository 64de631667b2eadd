import { expect, test } from 'vitest';
import { scene } from '../support/scene.ts';

const COMMIT = 'git add -A && git commit -m Work';
const POLICY = 'gates:\n  file-contracts:\n    groups: [[api.yml, client/], [./a.json, b.json, "c/*.json"]]\n';
const API = { 'api.yml': 'v: 2\n' };
const CLIENT = { 'client/api.json': '2\n' };

function project(earlier = {}, files = {}) {
  const here = scene();
  here.repo.init().commit({ '.strut.yml': POLICY, 'api.yml': 'v: 1\n', 'client/api.json': '1\n' }).branch('fix/api');
  if (Object.keys(earlier).length) here.repo.commit(earlier);
  here.repo.put(files);
  return here;
}

test.each([
  ['one side', {}, API, COMMIT, 'api.yml without client/'],
  ['the other side', {}, CLIENT, COMMIT, 'client/api.json without api.yml'],
  ['a deletion', {}, { 'api.yml': null }, COMMIT, 'without client/'],
  ['two sides of three', {}, { 'a.json': '1', 'b.json': '1' }, COMMIT, 'without c/*.json'],
  ['a side written in the same line', {}, {}, `echo x >> api.yml && ${COMMIT}`, 'without client/'],
  ['one side of two that changed', {}, { ...API, ...CLIENT }, 'git commit -m A api.yml', 'git add -- client/api.json'],
])('it refuses %s', async (_, earlier, files, command, words) => {
  const answer = await project(earlier, files).call('Bash', { command });
  expect(answer).toMatchObject({ decision: 'deny', gates: ['file-contracts'] });
  expect(JSON.stringify(answer)).toContain(words);
});

test('it refuses a staged rename out of a side', async () => {
  const here = project();
  here.repo.git('mv', 'api.yml', 'old.yml');
  const { text } = await here.call('Bash', { command: 'git commit -m Rename' });
  expect(text).toContain('api.yml without client/');
});

test.each([
  ['both sides', {}, { ...API, ...CLIENT }, COMMIT],
  ['neither side', {}, { 'notes.md': 'x\n' }, COMMIT],
  ['a side whose partner was committed earlier', CLIENT, API, COMMIT],
  ['two commits in one line', {}, { ...API, ...CLIENT }, 'git commit -m A api.yml && git commit -m B client'],
  ['a side that is put back', API, { 'api.yml': 'v: 1\n' }, COMMIT],
  ['an edit', {}, {}, 'echo x >> api.yml'],
])('it passes %s', async (_, earlier, files, command) => {
  expect(await project(earlier, files).call('Bash', { command })).toMatchObject({ decision: 'pass', gates: [] });
});

test('where the other side needs no change, the waiver that it names lets the commit through', async () => {
  const here = project({}, API);
  const refusal = JSON.stringify(await here.call('Bash', { command: COMMIT }));
  const prompt = JSON.parse(`"${/`(strut waive file-contracts --for 30m --reason \\"[^`]+)`/.exec(refusal)[1]}"`);
  await here.fire('UserPromptSubmit', { prompt });
  expect((await here.call('Bash', { command: COMMIT })).decision).toBe('pass');
});
