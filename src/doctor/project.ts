// The rules that hold where the doctor was called, and the tools that the project's checks need.
import { join } from 'node:path';
import { run } from '../base/problem.ts';
import { commandLine, plural, sample } from '../base/text.ts';
import { Checks } from '../checks/checks.ts';
import type { CheckCommand } from '../checks/commands.ts';
import { checkEnvironment } from '../checks/environment.ts';
import { runLine } from '../checks/run-line.ts';
import { effectsOf } from '../effects/effects-of.ts';
import type { Module } from '../engine/api.ts';
import { isShielded, untrustedKeys } from '../engine/seats.ts';
import { gatesOf } from '../engine/user-gates/gates.ts';
import { listGates, stateOf } from '../engine/user-gates/listing.ts';
import { InvalidFile } from '../parsing/yaml-file.ts';
import { VERBS } from '../policy/checks.ts';
import { DEFAULT_POLICY } from '../policy/policy.ts';
import { nameOf, waitingProblem } from '../policy/waiting.ts';
import type { Project } from '../project/project.ts';
import { describeWaiver, standingOf } from '../project/standing.ts';
import { catalog } from '../workflow/definition/catalog.ts';
import { fail, ok, type Result, warn } from './result.ts';

const PROBE_SECONDS = 20;

export function checkStanding(project: Project): Result[] {
  const { off, waivers } = standingOf(project);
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

export async function checkPolicy(project: Project, modules: readonly Module[]): Promise<Result[]> {
  const { broken, policy, global } = project.loaded;
  if (broken) {
    const problem = `strut cannot read its policy, so it holds every change.\n${broken.cause}\n`;
    return [fail('policy', { problem, next: `mend ${broken.paths.join(' or ')}` })];
  }
  if (project.waiting.length) return [warn('policy', waitingProblem(project.waiting.map(nameOf)))];
  const untrusted = await untrustedKeys(project, (await gatesOf(project, modules)).filter(isShielded));
  if (untrusted.length) {
    const problem = `This project's policy is not trusted, so ${sample(untrusted)} cannot weaken the guards or your global gates.`;
    return [warn('policy', { problem, next: `read it, then ${run('strut', 'trust')}` })];
  }
  const layers = ['the defaults', global !== DEFAULT_POLICY && 'yours', policy !== global && "this project's"];
  return [ok('policy', layers.filter(Boolean).join(', then '))];
}

/** The person's own rules and modules are loaded, but not tried: only they know what each should refuse. */
export async function checkOwnGates(project: Project, modules: readonly Module[]): Promise<Result[]> {
  const own = (await listGates(project, await gatesOf(project, modules))).filter(({ scope }) => scope !== 'built-in');
  return own.map((gate): Result => {
    const { id, kind, scope, mode, file, fault, untrusted } = gate;
    if (untrusted) {
      const problem = `${file} is skipped, as no person has trusted this project as it is now.`;
      return warn(kind, { problem, next: `read it, then ${run('strut', 'trust')}` });
    }
    if (mode === 'off') return { check: kind, status: 'off', text: `${id} is turned off by policy` };
    if (!fault) return ok(kind, `${id} loads (${scope}, ${stateOf(gate)})`);
    return fail(kind, { problem: `${id} does not load: ${fault}\n`, next: `mend ${file}, or move it away` });
  });
}

export function checkWorkflows(project: Project): Result[] {
  const entries = catalog(project);
  const broken = entries.flatMap(({ file, loaded }) =>
    loaded instanceof InvalidFile ? fail('workflows', { problem: `${loaded.message}\n`, next: `mend ${file}` }) : [],
  );
  return broken.length ? broken : [ok('workflows', `${plural(entries.length, 'file')}, all valid`)];
}

/** What a command lacks. Its programs are only looked up: a probe may run the project's code, so it needs trust. */
async function lackedBy(project: Project, { command, folder, probe }: CheckCommand): Promise<string[]> {
  const { root, workspace } = project;
  const cwd = join(root, folder);
  const env = checkEnvironment(workspace.caller.env, root, folder);
  const setting = { cwd, env, worktreeAt: (path: string) => workspace.worktreeAt(path) };
  const effects = await effectsOf({ type: 'shell', dialect: 'bash', command }, setting);
  const [first] = effects.filter((effect) => effect.kind === 'run').filter(({ name }) => name !== 'cd');
  // bash itself must not come from the project's own folders.
  const launch = { cwd: first?.path ?? cwd, env: { ...env, PATH: workspace.caller.env.PATH }, seconds: PROBE_SECONDS };
  const succeeds = async (line: string) =>
    (await runLine(`${commandLine('export', `PATH=${env.PATH}`)}; ${line}`, launch)).exitCode === 0;
  const [program] = first?.argv ?? [];
  if (program && !(await succeeds(commandLine('command', '-v', '--', program)))) return [program];
  return probe && (await project.isTrusted()) && !(await succeeds(probe)) ? [probe.replace(/ --version$/, '')] : [];
}

export async function checkStack(project: Project): Promise<Result[]> {
  // A plain folder may be all of a home, which is too much to search.
  if (!project.checkout) return [{ check: 'stack', status: 'skipped', text: 'this is no git repository' }];
  const checks = new Checks(project);
  const [found, lacking] = [[] as string[], new Map<string, Set<string>>()];
  for (const verb of VERBS) {
    const commands = await checks.commandsFor(verb);
    if (commands.length) found.push(verb);
    for (const command of commands)
      for (const tool of await lackedBy(project, command)) lacking.set(tool, new Set(lacking.get(tool)).add(verb));
  }
  const results = [...lacking].map(([tool, verbs]) =>
    warn('stack', {
      problem: `\`${tool}\` is not installed, so \`strut verify ${[...verbs].join(' ')}\` cannot run.`,
      next: 'install it, or set `checks` in .strut.yml',
    }),
  );
  if (!found.includes('test')) {
    const problem = 'strut finds no command that runs the tests here.';
    results.push(warn('stack', { problem, next: 'set `checks: { test: COMMAND }` in .strut.yml' }));
  }
  return results.length ? results : [ok('stack', `the programs for ${found.join(', ')} are there`)];
}
