import { basename, dirname } from 'node:path';
import { absoluteFrom } from '../../../shared/files.ts';
import { getOwnProperty } from '../../../shared/own-property.ts';
import { shellJoin } from '../../../shared/text.ts';
import { underNames } from '../../collections.ts';
import type { ParsedArgs } from '../../parse-args.ts';
import type { ProgramCall, ProgramHandler } from '../../program-call.ts';
import { APPLY_SUBCOMMANDS } from './apply-commands.ts';
import { BRANCH_SUBCOMMANDS } from './branch-commands.ts';
import { COMMIT_SUBCOMMANDS } from './commit-commands.ts';
import { GitCall, type GitSubcommand } from './git-call.ts';
import { HOOKS_PATH_SETTING } from './hooks.ts';
import { QUERY_SUBCOMMANDS } from './query-commands.ts';
import { REMOTE_SUBCOMMANDS } from './remote-commands.ts';
import { REPLAY_SUBCOMMANDS } from './replay-commands.ts';
import { submodule } from './submodule.ts';
import { WORKTREE_SUBCOMMANDS } from './worktree-commands.ts';

/** The hooks that `strut init --git-hooks` installs do nothing without this git setting or its section. */
const STRUT_HOOKS_SETTING = /^strut(?:\.program)?$/i;

const config: GitSubcommand = (git) => {
  const { operands } = git.options({ withValue: '-f --file' });
  const [key = '', value] = operands.filter((word) => !/^(?:set|unset|(?:remove|rename)-section)$/.test(word));
  const removes = git.args.some((word) => /^(?:--)?(?:unset(?:-all)?|remove-section)$/.test(word));
  const disablesAllHooks =
    HOOKS_PATH_SETTING.test(key) && value !== undefined && /^(|\/dev\/null|nul|\/tmp.*)$/i.test(value);
  if (disablesAllHooks || (STRUT_HOOKS_SETTING.test(key) && (removes || value !== undefined)))
    git.emitHazard({ name: 'disable-hooks' });
};

const bisect: GitSubcommand = (git) =>
  git.args[0] === 'run' ? git.call.runScript(git.args.slice(1).join(' ')) : undefined;

const WITHOUT_EFFECTS = 'init clone remote notes gc prune maintenance repack sparse-checkout lfs rerere update-index';

const SUBCOMMANDS: Record<string, GitSubcommand> = {
  ...underNames(WITHOUT_EFFECTS, () => {}),
  ...QUERY_SUBCOMMANDS,
  ...BRANCH_SUBCOMMANDS,
  ...WORKTREE_SUBCOMMANDS,
  ...COMMIT_SUBCOMMANDS,
  ...REPLAY_SUBCOMMANDS,
  ...APPLY_SUBCOMMANDS,
  ...REMOTE_SUBCOMMANDS,
  config,
  bisect,
  submodule,
};

const GLOBAL_SYNTAX = { withValue: '-C -c --git-dir --work-tree --namespace --config-env', stopAtOperand: true };

/** The folder that git acts in, after `-C`, `--git-dir`, `--work-tree` and their variables. */
function folderOf(call: ProgramCall, options: ParsedArgs): string | undefined {
  const gitDir = options.value('--git-dir') ?? call.env.GIT_DIR;
  const besideGitDir = gitDir && (basename(gitDir) === '.git' ? dirname(gitDir) : gitDir);
  const workTree = options.value('--work-tree') ?? call.env.GIT_WORK_TREE ?? besideGitDir;
  return call.locate([...options.values('-C'), workTree || '.'].reduce((dir, step) => absoluteFrom(dir, step), '.'));
}

export const git: ProgramHandler = async (call) => {
  const options = call.options(GLOBAL_SYNTAX);
  const [name = '', ...args] = options.operands;
  if (!name || args[0] === '--help' || args[0] === '-h') return;
  const settings = options.values('-c --config-env');
  const subcall = new GitCall(call, folderOf(call, options), args, settings);
  const subcommand = getOwnProperty(SUBCOMMANDS, name);
  if (subcommand) return subcommand(subcall);

  const key = `alias.${name.toLowerCase()}`;
  const given = settings.findLast((setting) => setting.toLowerCase().startsWith(`${key}=`))?.slice(key.length + 1);
  const alias = given ?? aliasSetEarlier(call, key) ?? (await subcall.worktree?.config())?.get(key);
  if (alias === undefined || alias === name) return call.markOpaque();
  if (alias.startsWith('!')) return call.runScript(`${alias.slice(1)} "$@"`, { cwd: subcall.worktree?.root, args });
  const outer = call.args.slice(0, -options.operands.length);
  return call.runScript(`${shellJoin('git', ...outer)} ${alias} "$@"`, { args });
};

/** The value of an alias that `git config` sets earlier on the command line. */
function aliasSetEarlier({ earlierEffects }: ProgramCall, key: string): string | undefined {
  const setsIt = (argv: string[]) => argv.includes('config') && argv.at(-2)?.toLowerCase() === key;
  const run = earlierEffects.findLast(
    (effect) => effect.kind === 'run' && effect.name === 'git' && setsIt(effect.argv),
  );
  return run?.kind === 'run' ? run.argv.at(-1) : undefined;
}
