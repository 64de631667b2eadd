import { basename, dirname } from 'node:path';
import { absoluteFrom } from '../../../shared/files.ts';
import { shellJoin } from '../../../shared/text.ts';
import type { Effect, RunEffect } from '../../effect.ts';
import { type ParsedArgs, parseProgramArgs } from '../../parse-args.ts';
import type { ProgramCall, ProgramHandler } from '../../program-call.ts';
import { APPLY_SUBCOMMANDS } from './apply-commands.ts';
import { BRANCH_SUBCOMMANDS } from './branch-commands.ts';
import { COMMIT_SUBCOMMANDS } from './commit-commands.ts';
import { GitCall, type GitSubcommand } from './git-call.ts';
import { HOOKS_PATH_SETTING } from './hooks.ts';
import { QUERY_SUBCOMMANDS } from './query-commands.ts';
import { REMOTE_SUBCOMMANDS } from './remote-commands.ts';
import { submodule } from './submodule.ts';

/** The setting, and its section, without which the hooks of `strut init --git-hooks` do nothing. */
const OWN_HOOKS = /^strut(?:\.program)?$/i;

const config: GitSubcommand = (git) => {
  const { operands } = git.options({ valued: '-f --file' });
  const [key = '', value] = operands.filter((word) => !/^(?:set|unset|(?:remove|rename)-section)$/.test(word));
  const removes = git.args.some((word) => /^(?:--)?(?:unset(?:-all)?|remove-section)$/.test(word));
  const dropsAll = HOOKS_PATH_SETTING.test(key) && value !== undefined && /^(|\/dev\/null|nul|\/tmp.*)$/i.test(value);
  if (dropsAll || (OWN_HOOKS.test(key) && (removes || value !== undefined))) {
    git.emitHazard({ name: 'disable-hooks' });
  }
};

const bisect: GitSubcommand = (git) =>
  git.args[0] === 'run' ? git.call.runScript(git.args.slice(1).join(' ')) : undefined;

const LEAVE_FILES_ALONE =
  'init clone remote tag notes worktree gc prune maintenance repack sparse-checkout lfs rerere update-index';

const SUBCOMMANDS = new Map<string, GitSubcommand>([
  ...LEAVE_FILES_ALONE.split(' ').map((name) => [name, () => {}] as const),
  ...Object.entries({
    ...QUERY_SUBCOMMANDS,
    ...BRANCH_SUBCOMMANDS,
    ...COMMIT_SUBCOMMANDS,
    ...APPLY_SUBCOMMANDS,
    ...REMOTE_SUBCOMMANDS,
  }),
  ['config', config],
  ['bisect', bisect],
  ['submodule', submodule],
]);

const GLOBAL_SYNTAX = { valued: '-C -c --git-dir --work-tree --namespace --config-env', stopAtOperand: true };

/** The folder that git acts in, after `-C` and any naming of the repository. */
function folderOf(call: ProgramCall, options: ParsedArgs): string | undefined {
  const gitDir = options.value('--git-dir') ?? call.env.GIT_DIR;
  const workTree =
    options.value('--work-tree') ??
    call.env.GIT_WORK_TREE ??
    (gitDir && (basename(gitDir) === '.git' ? dirname(gitDir) : gitDir));
  return call.locate([...options.values('-C'), workTree || '.'].reduce((dir, step) => absoluteFrom(dir, step), '.'));
}

export const git: ProgramHandler = async (call) => {
  const options = parseProgramArgs(call.args, GLOBAL_SYNTAX);
  const [name = '', ...args] = options.operands;
  if (!name || args[0] === '--help' || args[0] === '-h') return;
  const settings = options.values('-c --config-env');
  const subcall = new GitCall(call, folderOf(call, options), args, settings);
  const subcommand = SUBCOMMANDS.get(name);
  if (subcommand) return subcommand(subcall);

  const key = `alias.${name.toLowerCase()}`;
  const given = settings.findLast((setting) => setting.toLowerCase().startsWith(`${key}=`))?.slice(key.length + 1);
  const alias = given ?? aliasSetEarlier(call, key) ?? (await subcall.worktree?.config())?.get(key);
  if (alias === undefined || alias === name) return call.markOpaque();
  if (alias.startsWith('!')) return call.runScript(`${alias.slice(1)} "$@"`, { cwd: subcall.worktree?.root, args });
  const outer = call.args.slice(0, -options.operands.length);
  return call.runScript(`${shellJoin('git', ...outer)} ${alias} "$@"`, { args });
};

function aliasSetEarlier({ earlierEffects: earlier }: ProgramCall, key: string): string | undefined {
  const setsIt = (effect: Effect): effect is RunEffect =>
    effect.kind === 'run' &&
    effect.name === 'git' &&
    effect.argv.includes('config') &&
    effect.argv.at(-2)?.toLowerCase() === key;
  return earlier.findLast(setsIt)?.argv.at(-1);
}
