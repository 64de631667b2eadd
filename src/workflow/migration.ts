// Upgrades a run that strut 0.1 started. It has no list of excluded files, and its code hash left out docs and specs.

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
import { updateStoredRun, type WorkflowRun } from './workflow-run.ts';

/** Moves reviews of the current code from its old hash to its new one, so that they stay valid. */
async function rehashReviews(project: Project, run: WorkflowRun, oldHash: string): Promise<void> {
  const checks = new Checks(project);
  const hashes = { codeHash: await checks.codeHash(), hashBeforeTruth: await checks.codeHashWithout(isTruthFile) };
  await updateStoredRun(project, ({ state }) => ({
    state: { ...state, visits: state.visits.map((it) => (it.codeHash === oldHash ? { ...it, ...hashes } : it)) },
  }));
  const outputs = new StepOutputStore(project);
  for (const { file } of run.workflow.steps.flatMap((step) => stepOutputs(step, run.state))) {
    const written = outputs.read(file);
    if (written?.subject?.code === oldHash)
      await outputs.write(file, { ...written, subject: { ...written.subject, code: hashes.codeHash } });
  }
}

/** Resolves to the reopened project. Passed checks run again, as they may read files that the old hash left out. */
export async function migrateRun(opened: Project, progress: ProgressOptions): Promise<Project> {
  const { root, store, workspace, checkout, classOf } = opened;
  const run = store.runs.read<WorkflowRun>(root);
  if (!run || run.excluded || !checkout) return opened;
  const oldHash = await new Checks(opened).codeHashWithout((path) => ['docs', 'spec'].includes(classOf(path)));
  const isOlder = (path: string) => (lstatFile(root, path)?.mtimeMs ?? Infinity) < run.state.startedAt;
  const excluded = (await exclusionsAtStart(opened, run)).filter(isOlder);
  await updateStoredRun(opened, () => ({ excluded }));

  const project = await workspace.reopen(opened);
  await rehashReviews(project, run, oldHash);
  const green: CheckKind[] = [];
  for (const verb of CHECK_KINDS)
    if (await new CheckRunStore(project).latest({ verb, codeHash: oldHash, green: true })) green.push(verb);
  if (green.length) await new Checks(project).verify(green, { ...progress, reuse: true });
  return workspace.reopen(project);
}
