import { getOwnProperty } from '../../../shared/own-property.ts';
import type { GitCall } from './git-call.ts';

/** The variables that disable the common hook managers, and the values that do so. */
const DISABLING_VARIABLES: Record<string, RegExp> = {
  HUSKY: /^0$/,
  HUSKY_SKIP_HOOKS: /^(1|true)$/,
  LEFTHOOK: /^(0|false)$/,
  LEFTHOOK_EXCLUDE: /./,
  SKIP: /./,
  SKIP_SIMPLE_GIT_HOOKS: /^(1|true)$/,
  OVERCOMMIT_DISABLE: /^1$/,
};

export const HOOKS_PATH_SETTING = /core\.hookspath/i;

const disablesHooks = ([name, value = '']: [string, string | undefined]) =>
  (name.startsWith('GIT_CONFIG_') ? HOOKS_PATH_SETTING : getOwnProperty(DISABLING_VARIABLES, name))?.test(value);

/** Records a hazard if an option, a variable or `-c core.hooksPath` makes this subcommand skip git's hooks. */
export function flagSkippedHooks(git: GitCall, byOption: boolean): void {
  const byVariable = Object.entries(git.call.env).some(disablesHooks);
  if (!byOption && !byVariable && !git.configOverrides.some((setting) => HOOKS_PATH_SETTING.test(setting))) return;
  git.emitHazard({ name: 'skip-hooks' });
}
