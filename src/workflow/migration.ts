// Brings a run that strut 0.1 started up to date. It had no list of excluded files, and its code hash left out docs and specs.

import { CHECK_KINDS, type CheckKind } from '../project/policy/checks-schema.ts';
import type { Project } from '../project/project.ts';
import { lstatFile } from '../project/repo/file-state.ts';
import { CheckRunStore } from './checks/check-run-store.ts';
import { Checks } from './checks/checks.ts';
import type { ProgressOptions } from './checks/run-commands.ts';
import { StepOutputStore } from './contracts/output-store.ts';
import { isTruthFile } from './contracts/truth-files.ts';
import { exclusionsAtStart } from './exclusions.ts';
import { stepOutputs } from './outputs.ts';
import type { WorkflowRun } from './workflow-run.ts';

async function update({ root, store }: Project, change: (run: WorkflowRun) => Partial<WorkflowRun>): Promise<void> {
  await store.runs.withLock(root, async () => {
    const run = store.runs.read<WorkflowRun>(root);
    if (run) await store.runs.write(root, { ...run, ...change(run) });
  });
}

/** A review of the code as it is stays valid under the code's new hash. */
async function rehashReviews(project: Project, run: WorkflowRun, oldHash: string): Promise<void> {
  const checks = new Checks(project);
  const hashes = { codeHash: await checks.codeHash(), hashBeforeTruth: await checks.codeHashWithout(isTruthFile) };
  await update(project, ({ state }) => ({
    state: { ...state, visits: state.visits.map((it) => (it.codeHash === oldHash ? { ...it, ...hashes } : it)) },
  }));
  const records = new StepOutputStore(project);
  for (const { file } of run.workflow.steps.flatMap((step) => stepOutputs(step, run.state))) {
    const written = records.read(file);
    if (written?.subject?.code === oldHash)
      await records.write(file, { ...written, subject: { ...written.subject, code: hashes.codeHash } });
  }
}

/** Gives the project as it is afterwards. Checks that were green run again, as a test may read what the old hash left out. */
export async function migrateRun(opened: Project, watching: ProgressOptions): Promise<Project> {
  const { root, store, workspace, checkout, classOf } = opened;
  const run = store.runs.read<WorkflowRun>(root);
  if (!run || run.excluded || !checkout) return opened;
  const oldHash = await new Checks(opened).codeHashWithout((path) => ['docs', 'spec'].includes(classOf(path)));
  const isOlder = (path: string) => (lstatFile(root, path)?.mtimeMs ?? Infinity) < run.state.startedAt;
  const excluded = (await exclusionsAtStart(opened, run)).filter(isOlder);
  await update(opened, () => ({ excluded }));

  const project = await workspace.reopen(opened);
  await rehashReviews(project, run, oldHash);
  const green: CheckKind[] = [];
  for (const verb of CHECK_KINDS)
    if (await new CheckRunStore(project).latest({ verb, codeHash: oldHash, green: true })) green.push(verb);
  if (green.length) await new Checks(project).verify(green, { ...watching, reuse: true });
  return workspace.reopen(project);
}
