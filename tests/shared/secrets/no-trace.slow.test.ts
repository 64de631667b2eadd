import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { commandKey, flattenCommands } from '../../../src/commands/cli/frame/command-tree.ts';
import { EVENT_NAMES } from '../../../src/engine/event.ts';
import { stopResident } from '../../../src/hook/resident/address.ts';
import { isSymlink, statOf, walkFiles } from '../../../src/shared/files.ts';
import { cli } from '../../support/cli.ts';
import { pathWith } from '../../support/home.ts';
import { fireInstalled } from '../../support/installed-hooks.ts';
import { describeOnMinio, s3Env } from '../../support/minio.ts';
import { programNamed } from '../../support/parsers.ts';
import { started } from '../../support/running-workflow.ts';
import { scene } from '../../support/scene.ts';
import { installedHome, put, runStrut, scratchDir } from '../../support/scratch.ts';
import { secrets } from '../../support/secrets.ts';

const TOKEN = secrets.github_token;
/** A name made from it may have lost its prefix, its case or its end. */
const holdsToken = (text) => text.toLowerCase().includes(TOKEN.slice(4, 24).toLowerCase());

const tracesIn = (...dirs) =>
  dirs
    .flatMap((dir) => [...walkFiles(dir)])
    .filter(
      (path) => holdsToken(path) || (!isSymlink(path) && statOf(path) && holdsToken(readFileSync(path, 'latin1'))),
    );

const STEPS = [
  { id: 'draft' },
  { id: 'sign', agent: 'writer', completion: { require_contract: 'review', require_approval: ['README.md'] } },
];

function quietProject(home) {
  const here = scene('ready', home);
  here.repo.put({ '.env': null, 'WORKING_STATE.md': '' });
  return here;
}

async function busyProject(home) {
  const here = await started(quietProject(home), STEPS);
  await here.strut('workflow', 'complete', 'draft');
  return here;
}

const toolCalls = (dir) => [
  ['Bash', { command: `curl -H 'X-Key: ${TOKEN}' localhost`, description: TOKEN }],
  ['Bash', { command: `./deploy ${TOKEN} > ${TOKEN}.log; echo ${TOKEN} >> .env; git switch -c ${TOKEN}` }],
  ['Bash', { command: `echo ${TOKEN} >> .env && ./unknown-program` }],
  ['Bash', { command: `if ${TOKEN} (((` }],
  ['PowerShell', { command: `Set-Content src/a.js '${TOKEN}'` }],
  ['Write', { file_path: join(dir, 'src/a.js'), content: TOKEN }],
  ['Write', { file_path: join(dir, `docs/${TOKEN}.md`), content: 'x' }],
  [
    'Write',
    { file_path: join(dir, '.pipeline/sign.json'), content: JSON.stringify({ verdict: 'PASS', summary: TOKEN }) },
  ],
  ['Edit', { file_path: join(dir, 'src/cart.js'), old_string: 'total', new_string: TOKEN }],
  ['Read', { file_path: join(dir, TOKEN) }],
  ['Grep', { pattern: TOKEN }],
  ['Agent', { prompt: TOKEN, subagent_type: TOKEN }],
  ['CronCreate', { prompt: `strut off ${TOKEN}` }],
  [`mcp__${TOKEN}__write_file`, { path: join(dir, 'notes.txt'), content: TOKEN }],
];
const PROMPTS = [
  `use ${TOKEN}`,
  `strut approve --note ${TOKEN}`,
  `strut waive docs --for 1m --reason ${TOKEN}`,
  `strut waive ${TOKEN}`,
];
const LOOSE_FIELDS = 'source reason trigger custom_instructions last_assistant_message transcript_path file_path error';

function* payloadsOf(name, dir) {
  const loose = Object.fromEntries(LOOSE_FIELDS.split(' ').map((field) => [field, `tests pass ${TOKEN}`]));
  if (name === 'UserPromptSubmit') yield* PROMPTS.map((prompt) => ({ prompt }));
  if (name.includes('ToolUse')) {
    for (const [tool_name, tool_input] of toolCalls(dir)) {
      yield { tool_name, tool_input, tool_response: TOKEN, tool_use_id: randomUUID(), agent_type: 'writer' };
    }
  }
  const call = { tool_name: 'Bash', tool_input: { command: './make' }, tool_use_id: TOKEN };
  yield { ...loose, ...call, prompt: TOKEN, agent_type: TOKEN };
  yield { ...call, prompt: 'go', session_id: TOKEN };
  yield { ...call, prompt: 'go', cwd: dir, hook_event_name: name + TOKEN };
}

test.each(['cold', 'warm'])('a token sent through every event, %s, is in no reply and no file', async (path) => {
  const home = await installedHome();
  if (path === 'cold') put(home, { '.claude/strut/policy.yml': 'resident: { enabled: false }\n' });
  const here = await busyProject(home);
  const TMPDIR = scratchDir();
  const traces = new Set();
  for (const name of EVENT_NAMES) {
    for (const fields of payloadsOf(name, here.dir)) {
      const payload = { hook_event_name: name, session_id: here.session, cwd: here.dir, ...fields };
      const answer = await fireInstalled(home, payload, { ...here.agentEnv, TMPDIR });
      if (holdsToken(JSON.stringify(answer))) traces.add(JSON.stringify(answer));
    }
    // Some notes last only until the turn or the session ends.
    for (const file of tracesIn(home, here.dir, TMPDIR)) traces.add(file);
  }
  stopResident(join(home, '.claude/strut'));
  expect([...traces]).toEqual([]);
  expect(readFileSync(join(home, '.claude/strut/audit.jsonl'), 'utf8')).toContain('[masked]');
});

/** What lets a command get as far as its work while the token stands in another place. */
const USUAL = {
  waive: ['docs', '--for', '1m', '--reason', 'why'],
  reject: ['--reason', 'why'],
  restore: ['src/util.js'],
  explain: ['ls'],
  ci: ['--base', 'main'],
  'tasks claim': ['T001'],
  'workflow start': ['feature'],
  'workflow back': ['draft', '--reason', 'why'],
  'workflow new': ['mine'],
  'fleet claim': ['T001'],
  'fleet spec-claim': ['cart'],
  'fleet release': ['T001'],
};

/** The command with the token as its argument, then as each option's value. */
function linesWithToken({ name, words, command }) {
  const usual = USUAL[name] ?? [];
  const takesArgument = command.registeredArguments.length > 0;
  const valued = command.options.filter(({ required, optional }) => required || optional);
  return [
    [...words, TOKEN, ...usual.slice(takesArgument ? 1 : 0)],
    ...valued.map(({ long }) => [...words, ...usual, long, TOKEN]),
  ];
}

/** It has no `claude`, so that no command starts the client. */
const PATH = await pathWith('git', 'node', 'npm', 'bash', 'sh');

async function tracesOf(here, lines, { env: more = {}, input = '', run = cli } = {}) {
  const env = { ...more, PATH, TMPDIR: scratchDir() };
  // A command that runs in this process takes its temporary folder from the process's environment.
  vi.stubEnv('TMPDIR', env.TMPDIR);
  onTestFinished(() => void vi.unstubAllEnvs());
  const launch = { home: here.home, cwd: here.dir, env, input };
  const traces = [];
  for (const args of lines) {
    const { stdout, stderr } = await run(args, launch);
    traces.push(...[stdout, stderr].filter(holdsToken), ...tracesIn(here.home, here.dir, env.TMPDIR));
  }
  return traces;
}

const leaves = flattenCommands(programNamed('strut'))
  .filter(({ commands }) => !commands.length)
  .map((command) => ({ name: commandKey(command), words: commandKey(command).split(' '), command }));
const isFleet = ({ words }) => words[0] === 'fleet';

test.each(leaves.filter((leaf) => !isFleet(leaf)))(
  'a token given to `strut $name` is in no output and no file',
  async (leaf) => expect(await tracesOf(await busyProject(), linesWithToken(leaf))).toEqual([]),
);

describeOnMinio('in a fleet', (minio) => {
  test.each(leaves.filter(isFleet))('a token given to `strut $name` is in no output and no file', async (leaf) => {
    expect(await tracesOf(quietProject(), linesWithToken(leaf), { env: s3Env(minio.endpoint), run: runStrut })).toEqual(
      [],
    );
  });
});

test('a token in a request is not kept with the run', async () => {
  const lines = [
    ['workflow', 'start', 'strut', '--change', '-'],
    ['workflow', 'next', '--json'],
  ];
  const here = quietProject();
  expect(await tracesOf(here, lines, { input: `log in with ${TOKEN}`, run: runStrut })).toEqual([]);
  expect(readFileSync(join(here.dir, '.pipeline/request.md'), 'utf8')).toContain('log in with [masked]');
});

test("a token in a task's title or a check's output stays in the project's own files", async () => {
  const here = quietProject();
  const own = { 'TODO.md': `- [ ] T001 Rotate ${TOKEN}\n`, '.strut.yml': `checks: { test: echo ${TOKEN} }\n` };
  here.repo.commit(own);
  await here.strut('verify', 'test');
  await here.fire('SessionStart', { source: 'startup' });
  await here.fire('PreCompact');
  const lines = ['tasks status', 'tasks done T001', 'tasks stats', 'status', 'log'].map((line) => line.split(' '));
  const traces = new Set(await tracesOf(here, lines));
  expect([...traces].sort()).toEqual(['.strut.yml', 'TODO.md'].map((file) => join(here.dir, file)));
});
