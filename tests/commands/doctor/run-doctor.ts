import { join } from 'node:path';
import type { Diagnosis } from '../../../src/commands/doctor/doctor.ts';
import { type Home, pathWith } from '../../support/home.ts';
import { exec, type Launch } from '../../support/scratch.ts';

/** Holds no `claude`, `gh`, Node or package manager. */
export const barePath = (...more: string[]): Promise<string> =>
  pathWith('git', 'sh', 'bash', 'cat', 'grep', 'sed', 'dirname', 'ps', ...more);

/** Runs the installed launcher. */
export async function strut(home: Home, args: string[], { env, ...launch }: Partial<Launch> = {}) {
  return exec(join(home.dir, '.local/bin/strut'), args, {
    home: home.dir,
    ...launch,
    env: { PATH: await barePath(), ...env },
  });
}

/** The exit code, and each finding as `STATUS CHECK: TEXT`. */
export async function diagnosis(home: Home, launch?: Partial<Launch>, ...flags: string[]) {
  const { code, stdout } = await strut(home, ['doctor', '--json', ...flags], launch);
  const { checks, trials, fixed }: Diagnosis = JSON.parse(stdout);
  const lines = [...checks, ...trials].map(({ status, check, text }) => `${status} ${check}: ${text}`);
  return { code, lines, fixed, failures: lines.filter((line) => line.startsWith('fail')) };
}
