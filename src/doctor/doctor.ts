import type { Caller } from '../base/caller.ts';
import { messageOf } from '../base/errors.ts';
import { statOf } from '../base/files.ts';
import type { Module } from '../engine/api.ts';
import { layoutOf } from '../install/layout.ts';
import type { Project } from '../project/project.ts';
import { Workspace } from '../project/workspace.ts';
import { maskSecrets } from '../secrets/mask.ts';
import { Store } from '../store/store.ts';
import { checkGitHooks, GIT_HOOKS_CHECK } from './git-hooks.ts';
import { checkInstall } from './install.ts';
import { checkPrograms } from './programs.ts';
import { checkOwnGates, checkPolicy, checkStack, checkStanding, checkWorkflows } from './project.ts';
import { attempt, hasFailure, type Result } from './result.ts';
import { checkFolder, checkRecords } from './store.ts';
import { tryGates } from './trials.ts';

export type Finding = Omit<Result, 'repair'> & { fixable?: boolean };

export interface Diagnosis {
  ok: boolean;
  /** What `--fix` did. */
  fixed: string[];
  checks: Finding[];
  /** The calls that were put to the installed hook. */
  trials: Finding[];
}

export interface DoctorOptions {
  fix?: boolean;
  /** Where managed settings are, if not in the system's usual place. */
  managedDir?: string;
}

async function examine(project: Project, modules: readonly Module[], managedDir?: string) {
  const { env } = project.workspace.caller;
  const { dir } = layoutOf(env);
  const programs = await checkPrograms(env);
  const { results: install, installed } = await checkInstall(project, managedDir);
  const addonLoads = !hasFailure(install.filter(({ check }) => check === 'addon'));
  const canJudge = !hasFailure(programs) && !project.loaded.broken;
  const checks = [
    ...programs,
    ...install,
    ...(statOf(dir) ? await attempt('store', () => checkFolder(dir)) : []),
    ...(statOf(dir) ? await attempt('log', () => checkRecords(dir, env, addonLoads)) : []),
    ...checkStanding(project),
    ...(await attempt('policy', () => checkPolicy(project, modules))),
    ...(await attempt('module', () => checkOwnGates(project, modules))),
    ...(await attempt('workflows', () => checkWorkflows(project))),
    ...(hasFailure(programs) ? [] : await attempt(GIT_HOOKS_CHECK, () => checkGitHooks(project))),
    ...(canJudge ? await attempt('stack', () => checkStack(project)) : []),
  ];
  // Gates that refuse here would only mislead while something keeps them from refusing in a session.
  const isSound = !hasFailure(checks.filter(({ check }) => !['switch', GIT_HOOKS_CHECK].includes(check)));
  return { checks, working: isSound ? installed : undefined };
}

async function repair(results: Result[], project: Project): Promise<string[]> {
  const done: string[] = [];
  for (const result of results) {
    try {
      if (result.repair) done.push(await result.repair());
    } catch (error) {
      done.push(`Could not mend ${result.check}: ${messageOf(error)}`);
    }
  }
  const store = new Store(project.workspace.store.dir);
  // A log that cannot be written is among the findings already.
  if (done.length) await store.audit({ kind: 'doctor', summary: done.join(' ') }).catch(() => {});
  store.close();
  return done;
}

const shown = (results: Result[]): Promise<Finding[]> =>
  Promise.all(
    results.map(async ({ repair, ...result }) => ({
      ...result,
      text: await maskSecrets(result.text),
      fixable: repair && true,
    })),
  );

/** Checks the install and the project that the caller stands in, then tries each gate. */
export async function diagnose(
  caller: Caller,
  modules: readonly Module[],
  { fix, managedDir }: DoctorOptions = {},
): Promise<Diagnosis> {
  const project = await new Workspace(caller).here();
  try {
    const first = await examine(project, modules, managedDir);
    const fixed = fix ? await repair(first.checks, project) : [];
    const { checks, working } = fixed.length ? await examine(project, modules, managedDir) : first;
    const trials: Result[] = working
      ? await attempt('gates', () => tryGates(project, modules, working))
      : [{ check: 'gates', status: 'skipped', text: 'not tried until the failures above are mended' }];
    return { ok: !hasFailure([...checks, ...trials]), fixed, checks: await shown(checks), trials: await shown(trials) };
  } finally {
    project.workspace.store.close();
  }
}
