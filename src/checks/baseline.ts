// Whether a failure of the tests is one that the branch's base did not have.
import type { Project } from '../project/project.ts';
import { type Code, readCode } from './code.ts';
import { inIsolatedCopy } from './copy/isolated-copy.ts';
import { type CommandRun, commandsHashOf, type Evidence, Ledger, type Redness } from './evidence.ts';
import { record } from './record.ts';
import { outcomeOf, runCommands, type Watching } from './run.ts';

async function baselineOf(project: Project, base: Code, watching: Watching): Promise<Evidence | undefined> {
  const commands = await base.commands('test');
  if (!commands.length || !(await base.version.tests()).size) return undefined;
  const key = { codeHash: base.version.hash(), commandsHash: commandsHashOf(commands) };
  for (const verb of ['test', 'baseline'] as const) {
    const known = await new Ledger(project).latest({ verb, ...key });
    if (known?.outcome === 'passed' || known?.outcome === 'failed') return known;
  }
  watching.onOutput?.("Running the base's tests in a copy, to see whether this failure is new.\n");
  const runs = await inIsolatedCopy(project, { commit: base.version.commit }, (copy) =>
    runCommands(project, commands, { signal: watching.signal, copy, readsTests: true }),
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
