// Whether a failure of the tests is one that the branch's base did not have.
import { join } from 'node:path';
import { inTemporaryFolder } from '../base/temporary.ts';
import type { Project } from '../project/project.ts';
import { type Code, readCode } from './code.ts';
import { lendDependencies } from './dependencies.ts';
import { type CommandRun, commandsHashOf, type Evidence, Ledger, type Redness } from './evidence.ts';
import { record } from './record.ts';
import { outcomeOf, runCommands, type Watching } from './run.ts';

/** Checks the base out without touching the repository, and lends it the installed dependencies. */
async function copyBase(project: Project, base: Code, dir: string): Promise<string> {
  const { git } = project.requireCheckout().worktree;
  const root = join(dir, 'base');
  const env = { GIT_INDEX_FILE: join(dir, 'index') };
  const settings = ['-c', 'core.splitIndex=false', '-c', 'core.sparseCheckout=false'];
  await git.bytes([...settings, 'read-tree', base.version.commit as string], { env });
  await git.bytes([...settings, 'checkout-index', '--all', `--prefix=${root}/`], { env });
  await lendDependencies(project.root, root, base);
  return root;
}

async function baselineOf(project: Project, base: Code, watching: Watching): Promise<Evidence | undefined> {
  const commands = await base.commands('test');
  if (!commands.length || !(await base.version.tests()).size) return undefined;
  const key = { codeHash: base.version.hash(), commandsHash: commandsHashOf(commands) };
  for (const verb of ['test', 'baseline'] as const) {
    const known = await new Ledger(project).latest({ verb, ...key });
    if (known?.outcome === 'passed' || known?.outcome === 'failed') return known;
  }
  watching.onOutput?.("Running the base's tests in a copy, to see whether this failure is new.\n");
  const runs = await inTemporaryFolder(async (dir) =>
    runCommands(project, commands, { signal: watching.signal, root: await copyBase(project, base, dir) }),
  );
  return record(project, { verb: 'baseline', outcome: outcomeOf(runs), ...key, runs }, watching.signal);
}

function failsAnew({ folder, command, failures = [] }: CommandRun, baseline: CommandRun[]): boolean {
  const before = baseline.find((run) => run.folder === folder && run.command === command)?.failures;
  // Where the base's output names no failure there is nothing to compare, and no test could ever count.
  if (!before?.length) return true;
  const count = (lines: string[], line: string) => lines.filter((it) => it === line).length;
  return failures.some((line) => count(failures, line) > count(before, line));
}

export async function rednessOf(
  project: Project,
  code: Code,
  runs: CommandRun[],
  watching: Watching,
): Promise<Redness> {
  const commit = await project.checkout?.base();
  const base = commit ? await readCode(project, commit) : undefined;
  const baseTests = await base?.version.tests();
  const tests = [...(await code.version.tests())];
  if (tests.every(([path, id]) => baseTests?.get(path) === id)) return 'tests-unchanged';
  const baseline = base && (await baselineOf(project, base, watching));
  return runs.some((run) => run.outcome === 'failed' && failsAnew(run, baseline?.runs ?? [])) ? 'red' : 'as-baseline';
}
