// What was uncommitted when a run started is the person's. No call changes, stages or commits it unasked.

import { join, resolve } from 'node:path';
import type { RunEffect } from '../../src/effects/effect.ts';
import { formatterTargets } from '../../src/effects/formatter-targets.ts';
import { strutArguments } from '../../src/effects/strut-commands.ts';
import type { GitStep } from '../../src/effects/timeline/timeline.ts';
import type { AfterContext, CheckContext, Finding } from '../../src/engine/gate.ts';
import { refuse } from '../../src/engine/gate.ts';
import type { Checkout } from '../../src/project/repo/checkout.ts';
import { pathspecMatcher } from '../../src/project/repo/pathspec.ts';
import { agentChanges, commitCommandLine, userChanges } from '../../src/project/repo/uncommitted.ts';
import { isWithin, relativePosixPath } from '../../src/shared/files.ts';
import { run } from '../../src/shared/problem.ts';
import { sample } from '../../src/shared/text.ts';
import { removeExclusions } from '../../src/workflow/exclusions.ts';

const MAX_NAMED = 20;

const theirWork = (paths: string[]): string => `the person's uncommitted work in ${sample(paths)}`;

const toInclude = (paths: string[]): string =>
  `If the change needs ${paths.length > 1 ? 'them' : 'it'}, ${run('strut-workflow', 'include', ...paths.slice(0, MAX_NAMED))}, which asks the person`;

const pathsVia = async ({ changes }: CheckContext, via: 'edit' | 'commit'): Promise<string[]> =>
  (await changes()).flatMap((set) =>
    set.via === via ? set.files.flatMap(({ path, resolvesConflict }) => (resolvesConflict ? [] : path)) : [],
  );

/** What a stash, or the unstaging of files, would take from where the person left it. */
async function displacedBy({ effect, checkout }: GitStep): Promise<string[]> {
  if (effect.kind !== 'stage' || effect.reach !== 'none') return [];
  const entries = (await checkout.worktree.status()).filter(({ staged, untracked }) =>
    effect.stashes ? effect.stashes === 'all' || !untracked : staged,
  );
  return entries.map(({ path }) => path).filter(pathspecMatcher(effect.pathspecs));
}

async function committingOwn(checkout: Checkout): Promise<string> {
  const own = await agentChanges(checkout);
  if (!own?.paths.length || own.paths.length > MAX_NAMED) return 'name only your own files, after `--`';
  return `run \`${commitCommandLine('MESSAGE', own)}\` with your message, which takes only your own files`;
}

/** Running the command is what hands the files over, so the person is asked before it runs. */
function askToInclude({ argv, path: folder }: RunEffect, root: string, theirs: string[]): Finding[] {
  const [group, command, ...words] = strutArguments(argv)?.filter((word) => !word.startsWith('-')) ?? [];
  if (group !== 'workflow' || command !== 'include' || !words.length) return [];
  const matches = pathspecMatcher(words.map((word) => relativePosixPath(root, resolve(folder, word)) || '.'));
  const paths = theirs.filter(matches);
  const problem = `This hands your uncommitted work in ${sample(paths.length ? paths : theirs, MAX_NAMED)} to the run, which may then change, review, commit and push all of it.`;
  return [refuse(problem, 'allow it, or refuse, and commit or stash your work first', { ask: true })];
}

export async function checkExcludedFiles(context: CheckContext): Promise<Finding[]> {
  const { project, effects, gitSteps } = context;
  const { checkout, root, classOf } = project;
  const excluded = await checkout?.excludedFiles();
  if (!checkout || !excluded?.size) return [];
  const runs = effects.filter((effect) => effect.kind === 'run');
  const folders = runs.flatMap(formatterTargets);
  const isFormatted = (path: string) =>
    ['source', 'test', 'docs'].includes(classOf(path)) && folders.some((folder) => isWithin(folder, join(root, path)));
  const staged = (await gitSteps()).flatMap((step) => step.staged ?? []);
  const touched = {
    edited: await pathsVia(context, 'edit'),
    formatted: folders.length ? [...excluded].filter(isFormatted) : [],
    committed: [...new Set([...staged, ...(await pathsVia(context, 'commit'))])],
    displaced: (await Promise.all((await gitSteps()).map(displacedBy))).flat(),
  };
  const includes = runs.some(({ argv }) => strutArguments(argv)?.includes('include'));
  // Most calls touch no excluded file, and then git need not be asked which still hold changes.
  if (!includes && !Object.values(touched).some((paths) => paths.some((path) => excluded.has(path)))) return [];

  const theirs = await userChanges(checkout);
  const isTheirs = new Set(theirs);
  const found = async (paths: string[], harm: string, next: (paths: string[]) => string | Promise<string>) => {
    const hit = paths.filter((path) => isTheirs.has(path));
    return hit.length ? [refuse(`This would ${harm} ${theirWork(hit)}.`, await next(hit))] : [];
  };
  return [
    ...(await found(touched.edited, 'change or delete', (paths) => `leave that as it is. ${toInclude(paths)}`)),
    ...(await found(touched.formatted, 'reformat', () => 'run the formatter on your own files, by name')),
    ...(await found(touched.committed, 'stage or commit', () => committingOwn(checkout))),
    ...(await found(touched.displaced, 'stash or unstage', () => 'name only your own files, after `--`')),
    ...(theirs.length ? runs.flatMap((effect) => askToInclude(effect, root, theirs)) : []),
  ];
}

/** Once the person has committed or stashed a file, what the agent then writes to it is the run's. */
export async function unexcludeCleanFiles(outcome: AfterContext): Promise<void> {
  const { project } = outcome;
  const excluded = await project.checkout?.excludedFiles();
  const edited = excluded?.size ? (await pathsVia(outcome, 'edit')).filter((path) => excluded.has(path)) : [];
  if (!project.checkout || !edited.length) return;
  const theirs = await userChanges(project.checkout);
  const clean = edited.filter((path) => !theirs.includes(path));
  if (clean.length) await removeExclusions(project, clean);
}
