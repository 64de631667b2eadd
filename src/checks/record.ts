import type { Project } from '../project/project.ts';
import { type Evidence, Ledger } from './evidence.ts';

/** Audits a run, and keeps it as evidence unless it was interrupted. */
export async function record(project: Project, run: Omit<Evidence, 'time'>, signal?: AbortSignal): Promise<Evidence> {
  const evidence = { ...run, time: Date.now() };
  const { verb, codeHash, changed, redness, oldFailures, runs } = evidence;
  if (!signal?.aborted) await new Ledger(project).add(evidence);
  await project.audit({
    kind: 'check',
    summary: `${verb} ${signal?.aborted ? 'interrupted' : run.outcome}: ${runs.map(({ command }) => command).join('; ')}`,
    detail: { codeHash, changed, redness, oldFailures, runs: runs.map(({ tail, failures, tests, ...rest }) => rest) },
  });
  return evidence;
}
