// The options by which `log` and `stats` choose entries.

import { type Command, InvalidArgumentError, Option } from 'commander';
import type { EventFilter } from '../../project/store/event-filter.ts';
import type { Workspace } from '../../project/workspace.ts';
import { didYouMean } from '../../shared/did-you-mean.ts';
import { BadInput, errorMessage } from '../../shared/errors.ts';
import { absoluteFrom, resolveRealPath, statOf } from '../../shared/files.ts';
import { parseTimeBound } from '../../shared/time.ts';

export interface FilterOptions extends EventFilter {
  all?: boolean;
}

export const FILTER_NAMES = ['project', 'session', 'gate', 'kind', 'decision', 'since', 'until'] as const;

export const DECISIONS = ['pass', 'deny', 'ask', 'warn', 'waived'];

const TIME_EXAMPLES = '2h, 7d, yesterday, 2025-01-31, "2025-01-31 14:00"';

const timeParser = (edge: 'start' | 'end') => (text: string) => {
  try {
    return parseTimeBound(text, edge);
  } catch (error) {
    throw new InvalidArgumentError(errorMessage(error));
  }
};

export const sinceOption = (): Option =>
  new Option('--since <time>', `from then on: ${TIME_EXAMPLES}`).argParser(timeParser('start'));

export const addFilterOptions = (command: Command): Command =>
  command
    .option('--all', 'every project, not only this one')
    .addOption(new Option('--project <folder>', 'the project of this folder, with its worktrees').conflicts('all'))
    .option('--session <id>', 'one session, in whichever project')
    .option('--gate <id>', 'one gate')
    .option('--decision <word>', 'such as pass, deny, ask, warn or waived')
    .addOption(sinceOption())
    .option('--until <time>', 'up to then; a date includes that whole day', timeParser('end'));

/** The project roots to search, or undefined for all. A deleted folder can still be named by the path that it had. */
async function rootsOf({ all, project, session }: FilterOptions, workspace: Workspace): Promise<string[] | undefined> {
  if (project === undefined && (all || session !== undefined)) return undefined;
  const { projectLogRoots } = await import('../report/roots.ts');
  if (project === undefined) return projectLogRoots(await workspace.currentProject());
  const path = resolveRealPath(absoluteFrom(workspace.caller.cwd, project));
  return statOf(path) && workspace.worktreeAt(path) ? projectLogRoots(await workspace.projectAt(path)) : [path];
}

/** Validates the options, and gives one filter for each of the project's worktrees. */
export async function buildFilters(options: FilterOptions, workspace: Workspace): Promise<EventFilter[]> {
  const { session, gate, kind, decision, since, until } = options;
  const empty = FILTER_NAMES.find((name) => options[name] === '');
  if (empty) throw new BadInput(`--${empty} is empty. Give it a value, or leave it out.`);
  if (since !== undefined && until !== undefined && since >= until) {
    throw new BadInput(
      '--since must be earlier than --until. A duration counts back from now: `--since 2h --until 1h`.',
    );
  }
  const roots = (await rootsOf(options, workspace)) ?? [undefined];
  return roots.map((project) => ({ project, session, gate, kind, decision, since, until }));
}

/** Explains an empty result. Old entries can name any gate, so an unknown gate gets a hint rather than an error. */
export async function noResultsMessage([filter = {}]: EventFilter[], workspace: Workspace): Promise<string> {
  const { project, gate, decision } = filter;
  const isNarrowed = FILTER_NAMES.some((name) => name !== 'project' && filter[name] !== undefined);
  const { builtInGates } = await import('../../../modules/index.ts');
  const current = await workspace.currentProject();
  const gates = [...builtInGates, ...current.policy.rules].map(({ id }) => id);
  const hints =
    (!gate || gates.includes(gate) ? '' : didYouMean(gate, gates)) +
    (!decision || DECISIONS.includes(decision) ? '' : ` A decision is one of: ${DECISIONS.join(', ')}.`);
  const nothing = isNarrowed ? 'Nothing that matches is logged' : 'Nothing is logged';
  if (!project) return `${nothing}.${hints}`;
  const place = project === current.root ? 'this project' : project;
  return `${nothing} for ${place}.${hints || ' Add `--all` to see other projects.'}`;
}
