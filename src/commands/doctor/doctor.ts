import type { GateDefinition } from '../../engine/gate.ts';
import type { Project } from '../../project/project.ts';
import { Store } from '../../project/store/store.ts';
import { Workspace } from '../../project/workspace.ts';
import type { Caller } from '../../shared/caller.ts';
import { errorMessage } from '../../shared/errors.ts';
import { statOf } from '../../shared/files.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { getInstallLayout } from '../install/layout.ts';
import { checkGitHooks, GIT_HOOKS_CHECK } from './git-hooks.ts';
import { checkInstall } from './install.ts';
import { probeGates } from './probe-gates.ts';
import { checkPrograms } from './programs.ts';
import { checkCustomGates, checkOverrides, checkPolicy, checkProjectTools, checkWorkflows } from './project.ts';
import { type DoctorResult, hasFailure, runDoctorCheck } from './result.ts';
import { checkDatabaseAndLog, checkStoreFolder } from './store.ts';

export type DiagnosisItem = Omit<DoctorResult, 'repair'> & { fixable?: boolean };

export interface Diagnosis {
  ok: boolean;
  /** What `--fix` did. */
  fixed: string[];
  checks: DiagnosisItem[];
  /** The calls that were put to the installed hook. */
  trials: DiagnosisItem[];
}

export interface DoctorOptions {
  fix?: boolean;
  /** Where managed settings are, if not in the system's usual place. */
  managedDir?: string;
}

async function examine(project: Project, modules: readonly GateDefinition[], managedDir?: string) {
  const { env } = project.caller;
  const { dir } = getInstallLayout(env);
  const programs = await checkPrograms(env);
  const { results: install, installed } = await checkInstall(project, managedDir);
  const addonLoads = !hasFailure(install.filter(({ check }) => check === 'addon'));
  const canJudge = !hasFailure(programs) && !project.loadedPolicy.broken;
  const checks = [
    ...programs,
    ...install,
    ...(statOf(dir) ? await runDoctorCheck('store', () => checkStoreFolder(dir)) : []),
    ...(statOf(dir) ? await runDoctorCheck('log', () => checkDatabaseAndLog(dir, env, addonLoads)) : []),
    ...checkOverrides(project),
    ...(await runDoctorCheck('policy', () => checkPolicy(project, modules))),
    ...(await runDoctorCheck('module', () => checkCustomGates(project, modules))),
    ...(await runDoctorCheck('workflows', () => checkWorkflows(project))),
    ...(hasFailure(programs) ? [] : await runDoctorCheck(GIT_HOOKS_CHECK, () => checkGitHooks(project))),
    ...(canJudge ? await runDoctorCheck('stack', () => checkProjectTools(project)) : []),
  ];
  // Gates that refuse here would only mislead while something keeps them from refusing in a session.
  const isSound = !hasFailure(checks.filter(({ check }) => !['switch', GIT_HOOKS_CHECK].includes(check)));
  return { checks, working: isSound ? installed : undefined };
}

async function repair(results: DoctorResult[], project: Project): Promise<string[]> {
  const done: string[] = [];
  for (const result of results) {
    try {
      if (result.repair) done.push(await result.repair());
    } catch (error) {
      done.push(`Could not mend ${result.check}: ${errorMessage(error)}`);
    }
  }
  const store = new Store(project.store.dir);
  // A log that cannot be written is among the findings already.
  if (done.length) await store.audit({ kind: 'doctor', summary: done.join(' ') }).catch(() => {});
  store.close();
  return done;
}

const shown = (results: DoctorResult[]): Promise<DiagnosisItem[]> =>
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
  modules: readonly GateDefinition[],
  { fix, managedDir }: DoctorOptions = {},
): Promise<Diagnosis> {
  const project = await new Workspace(caller).currentProject();
  try {
    const first = await examine(project, modules, managedDir);
    const fixed = fix ? await repair(first.checks, project) : [];
    const { checks, working } = fixed.length ? await examine(project, modules, managedDir) : first;
    const trials: DoctorResult[] = working
      ? await runDoctorCheck('gates', () => probeGates(project, modules, working))
      : [{ check: 'gates', status: 'skipped', text: 'not tried until the failures above are mended' }];
    return { ok: !hasFailure([...checks, ...trials]), fixed, checks: await shown(checks), trials: await shown(trials) };
  } finally {
    project.store.close();
  }
}
