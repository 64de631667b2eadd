import type { GateDefinition } from '../../engine/gate.ts';
import type { Project } from '../../project/project.ts';
import { Store } from '../../project/store/store.ts';
import { Workspace } from '../../project/workspace.ts';
import type { Caller } from '../../shared/caller.ts';
import { errorMessage } from '../../shared/errors.ts';
import { statOf } from '../../shared/files.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { checkGitHooks, GIT_HOOKS_CHECK } from './git-hooks.ts';
import { checkInstall } from './install.ts';
import { probeGates } from './probe-gates.ts';
import { checkPrograms } from './programs.ts';
import {
  checkCiScan,
  checkCustomGates,
  checkOverrides,
  checkPolicy,
  checkProjectTools,
  checkWorkflows,
} from './project.ts';
import { type DoctorResult, hasFailure, runDoctorCheck, skipped } from './result.ts';
import { checkDatabaseAndLog, checkStoreFolder } from './store.ts';

export type DiagnosisItem = Omit<DoctorResult, 'repair'> & { fixable?: boolean };

export interface Diagnosis {
  ok: boolean;
  /** What `--fix` did. */
  fixed: string[];
  checks: DiagnosisItem[];
  /** The results of the probes: calls sent to the installed hook to show that each gate works. */
  trials: DiagnosisItem[];
}

export interface DoctorOptions {
  fix?: boolean;
  /** Where managed settings are, if not in the system's usual place. */
  managedDir?: string;
}

async function runChecks(project: Project, modules: readonly GateDefinition[], managedDir?: string) {
  const { env } = project.caller;
  const { dir } = project.store;
  const programs = await checkPrograms(env);
  const { results: install, installed } = await checkInstall(project, managedDir);
  const addonLoads = !hasFailure(install.filter(({ check }) => check === 'addon'));
  const canFindTools = !hasFailure(programs) && !project.loadedPolicy.broken;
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
    ...(canFindTools ? await runDoctorCheck('stack', () => checkProjectTools(project)) : []),
    ...(canFindTools ? await runDoctorCheck('CI scan', () => checkCiScan(project)) : []),
  ];
  // The probes are skipped while something keeps the gates from working in a real session, as passing would mislead.
  const canProbe = !hasFailure(checks.filter(({ check }) => !['switch', GIT_HOOKS_CHECK].includes(check)));
  return { checks, working: canProbe ? installed : undefined };
}

async function applyRepairs(results: DoctorResult[], project: Project): Promise<string[]> {
  const done: string[] = [];
  for (const result of results) {
    try {
      if (result.repair) done.push(await result.repair());
    } catch (error) {
      done.push(`Could not fix ${result.check}: ${errorMessage(error)}`);
    }
  }
  const store = new Store(project.store.dir); // A new connection, as a repair may have replaced the database.
  // If the log cannot be written, the checks report that already.
  if (done.length) await store.audit({ kind: 'doctor', summary: done.join(' ') }).catch(() => {});
  store.close();
  return done;
}

async function toItem({ repair, ...result }: DoctorResult): Promise<DiagnosisItem> {
  return { ...result, text: await maskSecrets(result.text), fixable: repair && true };
}

/** Checks the install and the project in the caller's working directory, then probes each gate. */
export async function diagnose(
  caller: Caller,
  modules: readonly GateDefinition[],
  { fix, managedDir }: DoctorOptions = {},
): Promise<Diagnosis> {
  const project = await new Workspace(caller).currentProject();
  try {
    const first = await runChecks(project, modules, managedDir);
    const fixed = fix ? await applyRepairs(first.checks, project) : [];
    const { checks, working } = fixed.length ? await runChecks(project, modules, managedDir) : first;
    const probes = working
      ? await runDoctorCheck('gates', () => probeGates(project, modules, working))
      : [skipped('gates', 'not tried until the failures above are fixed')];
    const ok = !hasFailure([...checks, ...probes]);
    return { ok, fixed, checks: await Promise.all(checks.map(toItem)), trials: await Promise.all(probes.map(toItem)) };
  } finally {
    project.store.close();
  }
}
