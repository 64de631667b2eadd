// Brings a run that strut 0.1 started up to date. It had no list of excluded files, and its code hash left out docs and specs.
import { Checks } from '../checks/checks.ts';
import { Ledger } from '../checks/evidence.ts';
import type { Watching } from '../checks/run.ts';
import { VERBS, type Verb } from '../policy/checks.ts';
import type { Project } from '../project/project.ts';
import { entryAt } from '../repo/file-state.ts';
import { Records } from './contracts/records.ts';
import { isTruthFile } from './contracts/truth-files.ts';
import { exclusionsAtStart } from './exclusions.ts';
import { outputsOf } from './outputs.ts';
import type { Run } from './run.ts';

async function update({ root, workspace: { store } }: Project, change: (run: Run) => Partial<Run>): Promise<void> {
  await store.runs.locked(root, async () => {
    const run = store.runs.read<Run>(root);
    if (run) await store.runs.write(root, { ...run, ...change(run) });
  });
}

/** A review of the code as it is stays valid under the code's new hash. */
async function rehashReviews(project: Project, run: Run, oldHash: string): Promise<void> {
  const checks = new Checks(project);
  const hashes = { codeHash: await checks.codeHash(), hashBeforeTruth: await checks.codeHashWithout(isTruthFile) };
  await update(project, ({ state }) => ({
    state: { ...state, visits: state.visits.map((it) => (it.codeHash === oldHash ? { ...it, ...hashes } : it)) },
  }));
  const records = new Records(project);
  for (const { file } of run.workflow.steps.flatMap((step) => outputsOf(step, run.state))) {
    const written = records.read(file);
    if (written?.subject?.code === oldHash)
      await records.write(file, { ...written, subject: { ...written.subject, code: hashes.codeHash } });
  }
}

/** Gives the project as it is afterwards. Checks that were green run again, as a test may read what the old hash left out. */
export async function migrateRun(opened: Project, watching: Watching): Promise<Project> {
  const { root, workspace, checkout, classOf } = opened;
  const run = workspace.store.runs.read<Run>(root);
  if (!run || run.excluded || !checkout) return opened;
  const oldHash = await new Checks(opened).codeHashWithout((path) => ['docs', 'spec'].includes(classOf(path)));
  const isOlder = (path: string) => (entryAt(root, path)?.mtimeMs ?? Infinity) < run.state.startedAt;
  const excluded = (await exclusionsAtStart(opened, run)).filter(isOlder);
  await update(opened, () => ({ excluded }));

  const project = await workspace.reopen(opened);
  await rehashReviews(project, run, oldHash);
  const green: Verb[] = [];
  for (const verb of VERBS)
    if (await new Ledger(project).latest({ verb, codeHash: oldHash, green: true })) green.push(verb);
  if (green.length) await new Checks(project).verify(green, { ...watching, reuse: true });
  return workspace.reopen(project);
}
