// The programs that strut works with.
import { tmpdir } from 'node:os';
import { devDependencies } from '../../../package.json';
import type { Env } from '../../shared/caller.ts';
import type { Problem } from '../../shared/problem.ts';
import { terminalSafe } from '../../shared/text.ts';
import { spawnBash } from '../../workflow/checks/spawn-bash.ts';
import { type DoctorResult, fail, ok, warn } from './result.ts';

const ANSWER_SECONDS = 20;
const NOT_FOUND = 127;

interface Program {
  name: string;
  required?: boolean;
  /** What its absence costs. */
  without: string;
  next: string;
  /** The oldest version that will do, and what an older one costs. */
  oldest?: [version: string, cost: string];
}

const PROGRAMS: Program[] = [
  {
    name: 'git',
    required: true,
    without: 'no gate can judge a repository',
    next: 'install git 2.28 or later',
    oldest: ['2.28', 'which strut needs'],
  },
  {
    name: 'claude',
    without: '`strut loop` cannot start. A Claude Code in an editor still runs the hooks',
    next: 'install or update Claude Code',
    oldest: [devDependencies['@anthropic-ai/claude-code'], 'which strut is tested with'],
  },
  {
    name: 'gh',
    without: 'workflows cannot open pull requests',
    next: 'install it from https://cli.github.com',
  },
];

export const isOlderVersion = (version: string, than: string): boolean =>
  version.localeCompare(than, 'en', { numeric: true }) < 0;

async function checkProgram({ name, required, without, next, oldest }: Program, env: Env): Promise<DoctorResult> {
  const unwell = (problem: Problem['problem']) => (required ? fail : warn)(name, { problem, next });
  let output = '';
  const onOutput = (text: string) => {
    output += text;
  };
  // Not in the project, whose programs a relative entry of PATH would reach.
  const { exitCode, cutShort } = await spawnBash(`${name} --version`, {
    cwd: tmpdir(),
    env,
    seconds: ANSWER_SECONDS,
    onOutput,
  });
  if (exitCode === NOT_FOUND) return unwell(`${name} is not on PATH, so ${without}.`);
  const [version] = (exitCode === 0 && /\d+\.\d+(\.\d+)?/.exec(output)) || [];
  if (!version)
    return unwell(`\`${name} --version\` ${cutShort ?? `gave no version: ${terminalSafe(output).slice(0, 200)}`}`);
  if (oldest && isOlderVersion(version, oldest[0]))
    return unwell(`${name} ${version} is older than ${oldest.join(', ')}.`);
  return ok(name, version);
}

export const checkPrograms = (env: Env): Promise<DoctorResult[]> =>
  Promise.all(PROGRAMS.map((it) => checkProgram(it, env)));
