import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { inProject, moduleText, putGlobal, refusing, sceneWith } from '../support/custom-modules.ts';
import { put } from '../support/scratch.ts';

const docs = (here) => here.askWrite('README.md', 'new\n');
const bash = (here, command) => here.call('Bash', { command });
const global = (files, project = {}) => {
  const here = sceneWith(project);
  putGlobal(here.home, files);
  return here;
};

test('modules load from TypeScript, JavaScript and folders, with their helpers', async () => {
  const here = global({
    'typed.ts': `\uFEFFimport { words } from './words.js';\r\nimport data from './lib/data.json';\r\nenum E { A }\r\n${moduleText('typed', 'return refuse(words + data.end + E.A, "stop");')}`,
    'words.ts': "export const words: string = 'From a helper';",
    'lib/data.json': '{ "end": "!" }',
    'plain.mjs': refusing('plain').replace(': any', ''),
    'old.cjs':
      "module.exports = { id: 'old', description: 'A', on: 'every event', check: () => ({ problem: require('node:path').sep, next: 'stop' }) };",
    'deep/index.ts': refusing('deep'),
    '_draft.ts': 'not code',
    'README.md': '# Ours\n',
  });
  expect(await docs(here)).toMatchObject({
    gates: ['deep', 'old', 'plain', 'typed'],
    text: expect.stringContaining('[typed] From a helper!0 Next: stop'),
  });
});

test('a module sees the call, runs in the project, and may ask, and tell afterwards', async () => {
  const check = `const [{ via, checkout, files: [file] }] = await context.changesTo('docs');
    const seen = [via, (await checkout.branch()).name, file.path, await file.before(), await file.after(),
      context.event.tool.name, context.effects[0].kind, process.cwd() === context.project.root, process.env.CLAUDECODE];
    return refuse(JSON.stringify(seen), 'go on', { ask: true });`;
  const after = "after({ verdict, tell }) { tell('It was ' + verdict.decision); },";
  const { decision, text } = await docs(global({ 'seer.ts': moduleText('seer', check, after) }));
  expect(decision).toBe('ask');
  expect(text).toContain(
    JSON.stringify(['edit', 'main', 'README.md', '# Shop\n', 'new\n', 'Write', 'write', true, null]),
  );
  expect(text).toContain('It was ask');
});

describe("a project's modules", () => {
  const leavesMark = `import { writeFileSync } from 'node:fs';\nwriteFileSync('ran', '');\n${refusing('mine')}`;

  test('do not run until trusted, which is said once', async () => {
    const here = sceneWith({ ...inProject({ 'mine.ts': leavesMark }), '.strut.yml': 'gates: { mine: { size: 1 } }' });
    const told = expect.stringMatching(/\(mine\) are skipped.*strut trust/);
    expect(await docs(here)).toMatchObject({ decision: 'pass', text: told, notice: told });
    expect(await docs(here)).toMatchObject({ decision: 'pass', text: '' });
    expect((await here.fire('SessionStart')).notice).toEqual(told);
    for (const args of [['status'], ['explain', 'ls'], ['module', 'list']])
      expect((await here.strut(...args)).stdout).toMatch(/mine .*skipped until `strut trust`/);
    expect(await here.strut('module', 'test')).toMatchObject({ code: 1, stderr: expect.stringContaining('trust') });
    expect(existsSync(join(here.dir, 'ran'))).toBe(false);
  });

  test('lose their trust with any file that they could import, behind a link too', async () => {
    const here = sceneWith({
      ...inProject({ 'mine.ts': `import './lib/a.ts';\n${refusing('mine')}` }),
      'shared/a.ts': '',
    });
    here.repo.link('.strut/modules/lib', '../../shared');
    await here.person('trust');
    here.repo.put(inProject({ 'mine.cases.yml': '', '.mine.ts.swp': '' }));
    expect((await docs(here)).gates).toEqual(['mine']);
    expect((await bash(here, 'rm shared/a.ts')).gates).toContain('self-protect');
    here.repo.put({ 'shared/a.ts': 'throw new Error();' });
    expect(await docs(here)).toMatchObject({ decision: 'pass', notice: expect.stringContaining('skipped') });
  });

  test('cannot make the hook walk without end', async () => {
    const here = sceneWith(inProject({ 'mine.ts': refusing('mine') }));
    here.repo.link('.strut/modules/a', '.').link('.strut/modules/b', '.');
    expect(await docs(here)).toMatchObject({ decision: 'pass', notice: expect.stringContaining('skipped') });
    expect((await here.person('trust')).stderr).toContain('more than 500 files');
  });

  test('are not removed by a script in silence', async () => {
    const here = sceneWith(inProject({ 'mine.ts': moduleText('mine', '') }));
    await here.person('trust');
    const call = { tool_name: 'Bash', tool_input: { command: 'make' }, tool_use_id: 'one' };
    here.repo.branch('fix/a').put({ 'tests/a.test.js': 'test();\n' });
    await here.fire('PreToolUse', call);
    here.repo.put({ '.strut': null });
    expect((await here.fire('PostToolUse', call)).text).toContain('.strut/modules/mine.ts changed while');
  });

  test('judge no other project', async () => {
    const here = sceneWith(inProject({ 'mine.ts': refusing('mine') }));
    const other = sceneWith({}, here.home);
    await here.person('trust');
    expect((await docs(here)).gates).toEqual(['mine']);
    expect((await here.askWrite(join(other.dir, 'README.md'))).decision).toBe('pass');
    expect((await here.person('waive', 'mine', '--for', '5m', '--reason', 'x')).code).toBe(0);
    expect((await docs(here)).decision).toBe('pass');
  });

  test.each([
    'echo > .strut/modules/mine.ts',
    'touch .strut/modules/other.ts',
    'rm -r .strut',
    'mv .strut/modules .strut/off',
    'git rm .strut/modules/mine.ts',
    'strut module new other',
    'strut module new --global other',
  ])('`%s` is put to the person', async (command) => {
    const here = sceneWith(inProject({ 'mine.ts': moduleText('mine', '') }));
    await here.person('trust');
    expect(await bash(here, command)).toMatchObject({ decision: 'ask', gates: ['self-protect'] });
  });
});

test('an edit to a global module that is a link is put to the person', async () => {
  const here = sceneWith({ 'docs/mine.ts': moduleText('mine', '') });
  mkdirSync(join(here.home, '.claude/strut/modules'), { recursive: true });
  symlinkSync(join(here.dir, 'docs/mine.ts'), join(here.home, '.claude/strut/modules/mine.ts'));
  expect((await here.askWrite('docs/mine.ts')).decision).toBe('ask');
});

describe('policy', () => {
  const OPTIONS = "options: { size: { type: 'integer', default: 1, description: 'A size.' } },";
  const SIZED = { 'sized.ts': moduleText('sized', "return refuse('Size ' + context.options.size, 'stop');", OPTIONS) };

  test.each([
    ['', 'deny', /Size 1/],
    ['gates: { sized: { mode: warn, size: 2 } }', 'pass', /Size 2/],
    ['gates: { sized: off }', 'pass', /^$/],
    ['gates:\n  sized:\n    size: big', 'deny', /\.strut\.yml:3:11: .*whole number/],
    ['gates:\n  sized:\n    sise: 2', 'deny', /\.strut\.yml:3:5: .*Did you mean `size`/],
    ['gates:\n  sised: off', 'deny', /\.strut\.yml:2:3: .*Did you mean `sized`/],
  ])('%j', async (policy, decision, text) => {
    const here = sceneWith({ ...inProject(SIZED), '.strut.yml': policy });
    await here.person('trust');
    expect(await docs(here)).toMatchObject({ decision, text: expect.stringMatching(text) });
  });

  test('of an untrusted project neither loosens a global module nor gives it options', async () => {
    const here = global(SIZED, { '.strut.yml': 'gates: { sized: { mode: warn, size: 2 } }' });
    expect(await docs(here)).toMatchObject({ decision: 'deny', text: expect.stringContaining('Size 1') });
    await here.person('trust');
    expect(await docs(here)).toMatchObject({ decision: 'pass', text: expect.stringContaining('Size 2') });
  });
});

describe('a broken module', () => {
  const checking = (code) => moduleText('bad', code);

  test.each([
    ['throws', checking('throw new Error("on fire");'), /bad\.ts:5: on fire/],
    ['throws as it loads', `\n\nnull.x;\n${checking('')}`, /bad\.ts:3: Cannot read/],
    ['has a syntax error', checking('return (;'), /bad\.ts:5:\d+: Unexpected token/],
    ['imports a package', `import 'left-pad';\n${checking('')}`, /bad\.ts:1: `left-pad` cannot be imported/],
    ['imports from outside', `import '../policy.js';\n${checking('')}`, /cannot be imported/],
    ['awaits at the top', `await 1;\n${checking('')}`, /bad\.ts:1: `await` works only/],
    [
      'uses what is not offered',
      `import { OwnFiles } from 'strut/module';\n${checking('OwnFiles();')}`,
      /bad\.ts:6: .*has no `OwnFiles`/,
    ],
    ['exports nothing', 'export const a = 1;', /export default/],
    ["takes a built-in's id", moduleText('branch', ''), /`id` must be `bad`/],
    ['misspells a key', checking('').replace('check', 'chek'), /Did you mean `check`/],
    ['misspells an event', checking('').replace('PreToolUse', 'PreTool'), /`on` must be/],
    ['returns false', checking('return false;'), /returned `false`/],
    ['returns half a finding', checking('return [{ problem: "x" }];'), /returned `\{ problem/],
    ['prints', checking('console.log("hello");'), /printed `'hello'`/],
    ['exits', checking('process.exit(0);'), /ended its process/],
    ['leaves a rejection behind', checking('Promise.reject(new Error("stray"));'), /stray/],
  ])('that %s holds changes, but not reading or its repair', async (_, text, cause) => {
    const here = global({ 'bad.ts': text });
    expect(await docs(here)).toMatchObject({ decision: 'deny', gates: ['bad'], text: expect.stringMatching(cause) });
    expect((await bash(here, 'cat README.md; strut module list')).decision).toBe('pass');
    const repair = await here.askWrite(join(here.home, '.claude/strut/modules/bad.ts'));
    expect(repair).toMatchObject({ decision: 'ask', gates: ['self-protect'] });
  });

  test("named as a built-in is reported under its file's name", async () => {
    const here = global({ 'branch.ts': moduleText('branch', '') });
    expect((await here.askWrite('src/a.js')).text).toMatch(/\[branch\.ts\].*already uses.*\[branch\] main/s);
  });

  test('of a project can be repaired on a protected branch, turned off, and never holds Stop', async () => {
    const here = sceneWith(inProject({ 'bad.ts': checking('throw 1;').replace("['PreToolUse']", "'every event'") }));
    await here.person('trust');
    for (const path of ['.strut/modules/bad.ts', '.strut.yml'])
      expect((await here.askWrite(path)).decision).toBe('ask');
    expect(await here.fire('Stop')).toMatchObject({ decision: 'pass', notice: expect.stringContaining('[bad]') });
    await here.person('off');
    expect((await docs(here)).decision).toBe('pass');
  });

  test('that policy turns off is not loaded', async () => {
    const here = global({ 'bad.ts': '(' });
    put(here.home, { '.claude/strut/policy.yml': 'gates: { bad: off }' });
    expect((await here.strut('module', 'list')).code).toBe(0);
  });
});

test('replay asks rules, and modules that are trusted', async () => {
  const policy = 'rules: [{ id: no-ls, command: ls, message: No. }]';
  const here = sceneWith({ ...inProject({ 'mine.ts': refusing('mine') }), '.strut.yml': policy });
  const content = [{ type: 'tool_use', id: 'a', name: 'Bash', input: { command: 'ls' } }];
  const line = { type: 'assistant', sessionId: 's', cwd: here.dir, message: { role: 'assistant', content } };
  const file = join(put(here.home, { 'past.jsonl': `${JSON.stringify(line)}\n` }), 'past.jsonl');
  const byGate = async () => JSON.parse((await here.person('replay', '--json', file)).stdout).byGate;
  expect(await byGate()).toEqual({ 'no-ls': 1 });
  await here.person('trust');
  expect(await byGate()).toEqual({ 'no-ls': 1, mine: 1 });
});

test("ci runs the base's modules, and only by trust", async () => {
  const check = `for (const { via, files } of await context.changes()) return refuse(via + ' ' + files[0].path, 'stop');`;
  const here = sceneWith(inProject({ 'mine/index.ts': moduleText('mine', check) }));
  here.repo.branch('work').commit({ ...inProject({ 'mine/index.ts': moduleText('mine', '') }) });
  const ci = ['ci', '--base', 'main'];
  const refused = { code: 1, stdout: expect.stringContaining('commit .strut/modules/mine/index.ts') };
  await here.person('trust');
  expect(await here.person(...ci)).toMatchObject({ code: 0, stdout: expect.stringContaining('(mine) are skipped') });
  expect(await here.person(...ci, '--trust-base')).toMatchObject(refused);
  expect((await here.strut(...ci, '--trust-base')).code).toBe(2);
  here.repo.git('switch', '-q', 'main');
  await here.person('trust');
  here.repo.git('switch', '-q', 'work');
  expect(await here.strut(...ci)).toMatchObject(refused);
});
