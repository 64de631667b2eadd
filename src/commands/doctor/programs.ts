// Checks the external programs that strut uses: git, Claude Code and gh.
import { tmpdir } from 'node:os';
import { devDependencies } from '../../../package.json';
import type { Env } from '../../shared/caller.ts';
import { terminalSafe } from '../../shared/text.ts';
import { spawnBash } from '../../workflow/checks/spawn-bash.ts';
import { type DoctorResult, fail, ok, warn } from './result.ts';

const TIMEOUT_SECONDS = 20;
const NOT_FOUND = 127;

interface Program {
  name: string;
  required?: boolean;
  /** What does not work without it, as the end of a sentence. */
  without: string;
  next: string;
  /** The oldest version that is supported, and why. */
  oldest?: [version: string, reason: string];
}

const PROGRAMS: Program[] = [
  {
    name: 'git',
    required: true,
    without: 'no gate can check a repository',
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
  const report = (problem: string) => (required ? fail : warn)(name, { problem, next });
  let output = '';
  const onOutput = (text: string) => {
    output += text;
  };
  // Run outside the project, because a relative entry in PATH could otherwise start one of the project's programs.
  const options = { cwd: tmpdir(), env, seconds: TIMEOUT_SECONDS, onOutput };
  const { exitCode, cutShort } = await spawnBash(`${name} --version`, options);
  if (exitCode === NOT_FOUND) return report(`${name} is not on PATH, so ${without}.`);
  const [version] = (exitCode === 0 && /\d+\.\d+(\.\d+)?/.exec(output)) || [];
  if (!version)
    return report(`\`${name} --version\` ${cutShort ?? `gave no version: ${terminalSafe(output).slice(0, 200)}`}`);
  if (oldest && isOlderVersion(version, oldest[0]))
    return report(`${name} ${version} is older than ${oldest.join(', ')}.`);
  return ok(name, version);
}

export const checkPrograms = (env: Env): Promise<DoctorResult[]> =>
  Promise.all(PROGRAMS.map((it) => checkProgram(it, env)));
