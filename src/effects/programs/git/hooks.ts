import type { GitCall } from './git-call.ts';

/** Variables with which the common hook managers are told to do nothing, and the values that say so. */
const SWITCHES = new Map(
  Object.entries({
    HUSKY: /^0$/,
    HUSKY_SKIP_HOOKS: /^(1|true)$/,
    LEFTHOOK: /^(0|false)$/,
    LEFTHOOK_EXCLUDE: /./,
    SKIP: /./,
    SKIP_SIMPLE_GIT_HOOKS: /^(1|true)$/,
    OVERCOMMIT_DISABLE: /^1$/,
  }),
);

export const HOOKS_PATH_SETTING = /core\.hookspath/i;

/** For subcommands that run git hooks. */
export function flagSkippedHooks(git: GitCall, byOption: boolean): void {
  const byVariable = Object.entries(git.call.env).some(
    ([name, value = '']) =>
      SWITCHES.get(name)?.test(value) || (name.startsWith('GIT_CONFIG_') && HOOKS_PATH_SETTING.test(value)),
  );
  if (!byOption && !byVariable && !git.configOverrides.some((setting) => HOOKS_PATH_SETTING.test(setting))) return;
  git.emitHazard({ name: 'skip-hooks' });
}
