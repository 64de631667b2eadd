// Checks the current project: its overrides, policy, custom gates and workflows, and the tools that its checks need.
import { join } from 'node:path';
import { effectsOf } from '../../effects/effects-of.ts';
import { formatGateState, listGates } from '../../engine/custom-gates/list-gates.ts';
import { loadProjectGates } from '../../engine/custom-gates/project-gates.ts';
import type { GateDefinition } from '../../engine/gate.ts';
import { needsTrustToLoosen, untrustedPolicyKeys } from '../../engine/gate-config.ts';
import { activeOverrides, describeWaiver } from '../../project/active-overrides.ts';
import { CHECK_KINDS } from '../../project/policy/checks-schema.ts';
import { DEFAULT_POLICY } from '../../project/policy/policy.ts';
import { describePolicyChange, unacceptedChangesProblem } from '../../project/policy/unaccepted-changes.ts';
import type { Project } from '../../project/project.ts';
import { orderExemption } from '../../project/repo/order-exemption.ts';
import { projectCodeEnv } from '../../shared/caller.ts';
import { InvalidFile } from '../../shared/parsing/yaml-file.ts';
import { run } from '../../shared/problem.ts';
import { findCiScan } from '../../shared/secrets/ci-scan.ts';
import { plural, sample, shellJoin } from '../../shared/text.ts';
import { Checks } from '../../workflow/checks/checks.ts';
import { envForCheck } from '../../workflow/checks/environment.ts';
import type { CheckCommand } from '../../workflow/checks/find-commands.ts';
import { runProjectCode } from '../../workflow/checks/spawn-bash.ts';
import { listWorkflowFiles } from '../../workflow/definition/catalog.ts';
import { type DoctorResult, fail, ok, skipped, warn } from './result.ts';

const PROBE_SECONDS = 20;

export function checkOverrides(project: Project): DoctorResult[] {
  const { off, waivers } = activeOverrides(project);
  const next = run('strut', 'on');
  const problem =
    off === 'everywhere'
      ? 'strut is off everywhere, so nothing is enforced or logged.'
      : `strut is off in ${project.root}, so only the guards are enforced.`;
  return [
    ...(off ? [fail('switch', { problem, next })] : []),
    ...waivers.map((waiver) => warn('switch', { problem: describeWaiver(waiver), next: `${next} to end it sooner` })),
  ];
}

export async function checkPolicy(project: Project, modules: readonly GateDefinition[]): Promise<DoctorResult[]> {
  const { broken, policy, global } = project.loadedPolicy;
  if (broken) {
    const problem = `strut cannot read its policy, so it refuses every change.\n${broken.cause}\n`;
    return [fail('policy', { problem, next: `fix ${broken.paths.join(' or ')}` })];
  }
  if (project.unacceptedChanges.length)
    return [warn('policy', unacceptedChangesProblem(project.unacceptedChanges.map(describePolicyChange)))];
  const gates = await loadProjectGates(project, modules);
  const untrusted = await untrustedPolicyKeys(project, gates.filter(needsTrustToLoosen));
  if (untrusted.length) {
    const problem = `This project's policy is not trusted, so ${sample(untrusted)} cannot weaken the guards or your global gates.`;
    return [warn('policy', { problem, next: `read it, then ${run('strut', 'trust')}` })];
  }
  const layers = ['the defaults', global !== DEFAULT_POLICY && 'yours', policy !== global && "this project's"];
  return [ok('policy', layers.filter(Boolean).join(', then '))];
}

/** Custom rules and modules are loaded but not probed, as only their author knows what each should refuse. */
export async function checkCustomGates(project: Project, modules: readonly GateDefinition[]): Promise<DoctorResult[]> {
  const gates = await listGates(project, await loadProjectGates(project, modules));
  const custom = gates.filter(({ scope }) => scope !== 'built-in');
  return custom.map((gate): DoctorResult => {
    const { id, kind, scope, mode, file, fault, untrusted } = gate;
    if (untrusted) {
      const problem = `${file} is skipped, as no person has trusted this project as it is now.`;
      return warn(kind, { problem, next: `read it, then ${run('strut', 'trust')}` });
    }
    if (mode === 'off') return { check: kind, status: 'off', text: `${id} is turned off by policy` };
    if (!fault) return ok(kind, `${id} loads (${scope}, ${formatGateState(gate)})`);
    return fail(kind, { problem: `${id} does not load: ${fault}\n`, next: `fix ${file}, or move it away` });
  });
}

/** Gives no result for a repository that would have no CI. */
export async function checkCiScan({ checkout }: Project): Promise<DoctorResult[]> {
  if (!checkout || (await orderExemption(checkout))) return [];
  const paths = await checkout.worktree.filesUnder('');
  const [file] = (await findCiScan({ paths, read: (path) => checkout.read(path) })) ?? [];
  if (file) return [ok('CI scan', `${file} scans for secrets`)];
  const problem = 'No CI file runs a secret scan, so nothing checks what is pushed without strut.';
  return [warn('CI scan', { problem, next: `${run('strut', 'init')}, and commit the scan as a change of its own` })];
}

export function checkWorkflows(project: Project): DoctorResult[] {
  const entries = listWorkflowFiles(project);
  const broken = entries.flatMap(({ file, loaded }) =>
    loaded instanceof InvalidFile ? fail('workflows', { problem: `${loaded.message}\n`, next: `fix ${file}` }) : [],
  );
  return broken.length ? broken : [ok('workflows', `${plural(entries.length, 'file')}, all valid`)];
}

/**
 * The tools that a check command needs and that are not installed. Its program is only looked up on PATH.
 * Its `probe` may run the project's code, so that is run only in a trusted project.
 */
async function missingTools(project: Project, { command, folder, probe }: CheckCommand): Promise<string[]> {
  const { root, caller, workspace } = project;
  const cwd = join(root, folder);
  const { PATH } = projectCodeEnv(caller);
  const env = envForCheck(projectCodeEnv(caller), root, folder);
  const callEnvironment = { cwd, env, worktreeAt: (path: string) => workspace.worktreeAt(path) };
  const effects = await effectsOf({ type: 'shell', dialect: 'bash', command }, callEnvironment);
  const [first] = effects.filter((effect) => effect.kind === 'run').filter(({ name }) => name !== 'cd');
  // bash itself must not come from the project's own folders.
  const launch = { cwd: first?.path ?? cwd, env: { ...env, PATH }, seconds: PROBE_SECONDS };
  const succeeds = async (line: string) =>
    (await runProjectCode(caller, `${shellJoin('export', `PATH=${env.PATH}`)}; ${line}`, launch)).exitCode === 0;
  const [program] = first?.argv ?? [];
  if (program && !(await succeeds(shellJoin('command', '-v', '--', program)))) return [program];
  return probe && (await project.isTrusted()) && !(await succeeds(probe)) ? [probe.replace(/ --version$/, '')] : [];
}

export async function checkProjectTools(project: Project): Promise<DoctorResult[]> {
  // A folder outside git could be the user's whole home folder, which is too large to search for manifests.
  if (!project.checkout) return [skipped('stack', 'this is not a git repository')];
  const checks = new Checks(project);
  const found: string[] = [];
  const neededBy = new Map<string, Set<string>>(); // the kinds of check that need each missing tool
  for (const kind of CHECK_KINDS) {
    const commands = await checks.commandsFor(kind);
    if (commands.length) found.push(kind);
    for (const command of commands)
      for (const tool of await missingTools(project, command))
        neededBy.set(tool, new Set(neededBy.get(tool)).add(kind));
  }
  const results = [...neededBy].map(([tool, kinds]) =>
    warn('stack', {
      problem: `\`${tool}\` is not installed, so \`strut verify ${[...kinds].join(' ')}\` cannot run.`,
      next: 'install it, or set `checks` in .strut.yml',
    }),
  );
  if (!found.includes('test')) {
    const problem = 'strut finds no command that runs the tests here.';
    results.push(warn('stack', { problem, next: 'set `checks: { test: COMMAND }` in .strut.yml' }));
  }
  return results.length ? results : [ok('stack', `the programs for ${found.join(', ')} are there`)];
}
