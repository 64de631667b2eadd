// Proves real commits that changed source and tests, to count wrong failures and to measure what a proof costs.
// Usage: npm run build && npx tsx bench/prove-commits.ts CLONE --out FILE [OPTION...] [COMMIT...]
//   CLONE             the root of a clone with its dependencies installed, no remote, and no branch main, master or work
//   --out FILE        gets one more line of JSON for each commit
//   --count N         without COMMITs, take the newest N that changed source and tests (default 30)
//   --skip N          after passing over the newest N
//   --test COMMAND    the policy's `checks.test`, where the command that strut finds will not do
//   --env NAME=VALUE  added to the bare environment; repeatable
//   --branch NAME     the branch to prove each commit on (default work)
//   --no-timing       skip the separate run of the tests, and so keep commits whose tests fail
import assert from 'node:assert';
import { appendFileSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { createFileClassifier } from '../src/project/repo/file-class.ts';
import { errorMessage } from '../src/shared/errors.ts';
import { tryParseJson } from '../src/shared/json.ts';
import type { Problem } from '../src/shared/problem.ts';
import { failureCause, runProcess } from '../src/shared/processes.ts';
import { envForCheck } from '../src/workflow/checks/environment.ts';
import type { CheckCommand } from '../src/workflow/checks/find-commands.ts';
import { PROOF_RUNS, type Proof } from '../src/workflow/proof/proof.ts';
import { bareEnv } from '../tests/support/environment.ts';
import { bundle } from '../tests/support/programs.ts';
import { Repo } from '../tests/support/repo.ts';

interface Result {
  commit: string;
  subject: string;
  testMs?: number;
  proofMs?: number;
  proof?: Proof & { ok: boolean; problems: Problem[] };
  /** How the commit's own tests fail, in which case it is not proved. */
  leftOut?: string;
  /** Why strut gave no proof. */
  error?: string;
}

const TIME_LIMIT_SECONDS = 300;
const budgetMs = (testMs: number) => 3 * testMs + 5000;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    out: { type: 'string' },
    count: { type: 'string', default: '30' },
    skip: { type: 'string', default: '0' },
    test: { type: 'string' },
    env: { type: 'string', multiple: true, default: [] },
    branch: { type: 'string', default: 'work' },
    'no-timing': { type: 'boolean' },
  },
});
const [folder, ...namedCommits] = positionals;
assert(folder && options.out, 'Name a clone and an --out file.');
assert(/^\d+$/.test(options.count) && /^\d+$/.test(options.skip), '--count and --skip take whole numbers.');
const clone = new Repo(realpathSync(folder));
const extraEnv = Object.fromEntries(options.env.map((pair) => pair.split(/=(.*)/s)));
const interrupt = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interrupt.abort());
process.stdout.on('error', () => interrupt.abort());

const gitPaths = (...args: string[]) =>
  clone
    .ask(...args, '-z')
    .split('\0')
    .filter(Boolean);

/** Keeps what is ignored now, such as the dependencies, ignored at a commit with an older .gitignore. */
const ignoreRules = gitPaths('ls-files', '--others', '--ignored', '--exclude-standard', '--directory').map(
  (path) => `/${path.replace(/[*?[\\ ]/g, '\\$&')}`,
);

/** Drops what a run of the tests wrote, apart from ignored files. */
const discardChanges = () =>
  clone.git('reset', '-q', '--hard').git('clean', '-qfd', ...ignoreRules.map((rule) => `--exclude=${rule}`));

function newestCommits(): string[] {
  const classOf = createFileClassifier([]);
  const commits: string[] = [];
  for (const commit of clone.ask('rev-list', '--no-merges', '--min-parents=1', 'HEAD').split('\n').filter(Boolean)) {
    if (commits.length === Number(options.skip) + Number(options.count)) break;
    const classes = gitPaths('diff', '--name-only', `${commit}^`, commit).map((path) => classOf(path));
    if (classes.includes('source') && classes.includes('test')) commits.push(commit);
  }
  return commits.slice(Number(options.skip));
}

async function timed(program: string, args: string[], cwd: string, env: NodeJS.ProcessEnv) {
  const start = performance.now();
  const ended = await runProcess(program, args, { cwd, env, seconds: TIME_LIMIT_SECONDS, signal: interrupt.signal });
  return { ...ended, stdout: ended.stdout.toString(), ms: Math.round(performance.now() - start) };
}

/** Times the tests and then the proof of the branch that is checked out. */
async function measure(home: string, result: Result): Promise<void> {
  new Repo(home).put({
    '.config/git/ignore': ignoreRules.join('\n'),
    '.claude/strut/policy.yml': options.test ? JSON.stringify({ checks: { test: options.test } }) : null,
  });
  // One TMPDIR serves every commit, so only the first proof copies the dependencies, as in daily use.
  const env = { ...bareEnv(home), TMPDIR: scratch, ...extraEnv };
  async function strut<Output>(key: keyof Output, ...args: string[]): Promise<[Output, number]> {
    const ended = await timed(process.execPath, [bundle('strut'), ...args, '--json'], clone.dir, env);
    const output: Output | undefined = tryParseJson(ended.stdout);
    assert(output?.[key], `strut ${args[0]} failed: ${ended.stopped ?? failureCause(ended)} ${ended.stdout}`);
    return [output, ended.ms];
  }

  if (!options['no-timing']) {
    const [{ checks }] = await strut<{ checks: { commands: CheckCommand[] }[] }>('checks', 'verify', 'test', '--list');
    const commands = checks.flatMap((check) => check.commands);
    assert(commands.length, 'strut finds no test command.');
    result.testMs = 0;
    for (const { command, folder } of commands) {
      const checkEnv = { ...envForCheck(env, clone.dir, folder), ...extraEnv };
      const ended = await timed('bash', ['-c', command], join(clone.dir, folder), checkEnv);
      result.testMs += ended.ms;
      if (ended.exitCode === 0) continue;
      result.leftOut = `${command}: ${ended.stopped ?? (ended.stderr + ended.stdout).trim().slice(-1000)}`;
      return;
    }
    discardChanges();
  }
  const [proof, proofMs] = await strut<NonNullable<Result['proof']>>('rows', 'prove');
  // strut takes the base from every protected branch, and one that holds the commit would leave nothing to prove.
  assert(proof.base === clone.ask('rev-parse', 'main'), `The proof's base is ${proof.base}, not the commit's parent.`);
  Object.assign(result, { proof, proofMs });
}

async function proveCommit(commit: string): Promise<Result> {
  const result: Result = { commit, subject: clone.ask('log', '-1', '--format=%s', commit) };
  try {
    clone
      .git('checkout', '-q', '--no-overwrite-ignore', '-B', options.branch, commit)
      .git('branch', '-f', 'main', `${commit}^`);
    await measure(mkdtempSync(join(scratch, 'home-')), result);
  } catch (error) {
    result.error = errorMessage(error);
  }
  discardChanges();
  return result;
}

const title = ({ commit, subject }: Result) => `${commit.slice(0, 8)} ${subject}`;

function printSummary(results: Result[]): void {
  const list = (heading: string, lines: string[]) =>
    console.log([`${heading}: ${lines.length}`, ...lines].join('\n  '));
  const proved = results.filter(({ proof }) => proof);
  const failed = proved.filter(({ proof }) => !proof?.ok);
  console.log(`\n${results.length} commits, ${proved.length} proved, of which ${failed.length} failed`);
  list('Left out, as their own tests fail', results.filter(({ leftOut }) => leftOut).map(title));
  list(
    'No proof',
    results.flatMap((it) => (it.error ? `${title(it)}\n    ${it.error}` : [])),
  );
  for (const [run, heading] of Object.entries(PROOF_RUNS)) {
    const lines = failed.flatMap((it) => {
      const row = it.proof?.rows.find((row) => row.run === run && row.outcome === 'failed');
      // The last row's problem is not in the row, and comes last in the list.
      return row ? `${title(it)}\n    ${(row.problem ?? it.proof?.problems.at(-1))?.problem}` : [];
    });
    list(`Failed at "${heading}"`, lines);
  }

  const printSpread = (name: string, values: number[]) => {
    const at = (share: number) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1]?.toFixed(2);
    if (values.length) console.log(`${name}: median ${at(0.5)}, 90th percentile ${at(0.9)}`);
  };
  const ratios = proved.flatMap(({ testMs, proofMs = 0 }) => (testMs ? proofMs / budgetMs(testMs) : []));
  printSpread(
    'Seconds for one run',
    proved.flatMap(({ testMs }) => (testMs ? testMs / 1000 : [])),
  );
  printSpread(
    'Seconds for a proof',
    proved.map(({ proofMs = 0 }) => proofMs / 1000),
  );
  printSpread('Proof ÷ (3 × one run + 5 s)', ratios);
  const within = ratios.filter((ratio) => ratio <= 1).length;
  if (ratios.length)
    console.log(`Within that budget: ${within} of ${ratios.length} (${Math.round((100 * within) / ratios.length)}%)`);
}

assert(!clone.ask('rev-parse', '--show-prefix'), "Name the clone's root folder.");
assert(!clone.ask('status', '--porcelain', '-unormal'), 'The clone has uncommitted changes. Commit or remove them.');
assert(!clone.ask('branch', '--remotes'), "The clone has a remote's branches. Run `git remote remove origin` in it.");
const start = clone.ask('branch', '--show-current');
assert(start, "The clone's HEAD is detached. Switch to a branch.");
for (const name of [options.branch, 'main', 'master'])
  assert(
    !clone.ask('branch', '--list', name),
    `The clone has a branch ${name}. Rename it: \`git branch -m ${name} NAME\`.`,
  );

const commits = namedCommits.length
  ? namedCommits.map((name) => clone.ask('rev-parse', '--verify', `${name}^{commit}`))
  : newestCommits();
const scratch = mkdtempSync(join(tmpdir(), 'prove-commits-'));
const results: Result[] = [];
try {
  for (const commit of commits) {
    const result = await proveCommit(commit);
    if (interrupt.signal.aborted) break;
    results.push(result);
    appendFileSync(options.out, `${JSON.stringify(result)}\n`);
    const { proof, error } = result;
    const outcome = proof ? (proof.ok ? 'passed' : 'FAILED') : error ? 'NO PROOF' : 'left out';
    console.log(`${results.length}/${commits.length} ${outcome.padEnd(8)} ${title(result)}`);
  }
} finally {
  clone.git('checkout', '-qf', start);
  for (const name of [options.branch, 'main']) clone.git('update-ref', '-d', `refs/heads/${name}`);
  rmSync(scratch, { recursive: true, force: true });
}
printSummary(results);
