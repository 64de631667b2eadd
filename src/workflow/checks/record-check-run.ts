import type { Project } from '../../project/project.ts';
import { type CheckRunRecord, CheckRunStore } from './check-run-store.ts';

/** Audits a run, and keeps it as evidence unless it was interrupted. */
export async function recordCheckRun(
  project: Project,
  run: Omit<CheckRunRecord, 'time'>,
  signal?: AbortSignal,
): Promise<CheckRunRecord> {
  const evidence = { ...run, time: Date.now() };
  const { verb, codeHash, changed, redness, oldFailures, runs } = evidence;
  if (!signal?.aborted) await new CheckRunStore(project).add(evidence);
  await project.audit({
    kind: 'check',
    summary: `${verb} ${signal?.aborted ? 'interrupted' : run.outcome}: ${runs.map(({ command }) => command).join('; ')}`,
    detail: { codeHash, changed, redness, oldFailures, runs: runs.map(({ tail, failures, tests, ...rest }) => rest) },
  });
  return evidence;
}
