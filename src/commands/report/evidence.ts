// The check runs that strut recorded in the audit log.

import { CHECK_KINDS } from '../../project/policy/checks-schema.ts';
import type { AuditRecord } from '../../project/store/audit-record.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import type { CommandRun } from '../../workflow/checks/check-run-store.ts';
import { Checks } from '../../workflow/checks/checks.ts';
import { isProofRecord } from './proofs.ts';
import { detailString, NewestItems, type ReportScope, recordTime } from './scope.ts';

const MAX_LATEST = 25;
const MAX_RECENT = 24;

export type CheckRunView = ReturnType<typeof toCheckRunView>;

export type CheckSummaryView = EvidenceView['verbs'][number];

export type EvidenceView = Awaited<ReturnType<typeof buildEvidenceView>>;

function toCheckRunView(record: AuditRecord) {
  const [, verb = '', outcome = '', command = ''] = /^(\S+) (\S+): (.*)/s.exec(record.summary) ?? [];
  const runs = [record.detail?.runs ?? []].flat() as Partial<CommandRun>[];
  return {
    time: recordTime(record),
    project: record.project,
    verb,
    /** `red` is an expected failure: new tests that ran before their code was written. */
    outcome: outcome === 'failed' && detailString(record, 'redness') === 'red' ? 'red' : outcome,
    command,
    ms: runs.reduce((sum, { milliseconds = 0 }) => sum + milliseconds, 0),
    codeHash: detailString(record, 'codeHash')?.slice(0, 8),
  };
}

export async function buildEvidenceView(scope: ReportScope) {
  const latest = new NewestItems<CheckRunView>(MAX_LATEST);
  const newTotals = () => ({ passed: 0, failed: 0, recent: new NewestItems<CheckRunView>(MAX_RECENT) });
  const byVerb = new Map<string, ReturnType<typeof newTotals>>();
  for (const record of await scope.records({ kind: 'check' })) {
    const run = toCheckRunView(record);
    // A baseline run tests the branch's base, only for comparison. Proofs have a section of their own.
    if (run.verb === 'baseline' || isProofRecord(record)) continue;
    const totals = getOrCompute(byVerb, run.verb, newTotals);
    totals.passed += Number(run.outcome === 'passed');
    // Expected (`red`) failures are not counted.
    totals.failed += Number(run.outcome === 'failed' || run.outcome === 'cannot-run');
    totals.recent.add(run);
    latest.add(run);
  }
  const checks = scope.roots && new Checks(scope.currentProject);
  const verbs = [];
  for (const verb of CHECK_KINDS) {
    const { passed = 0, failed = 0, recent } = byVerb.get(verb) ?? {};
    if (!recent) continue;
    const oldestFirst = recent.items.map(({ outcome }) => outcome).reverse();
    // The check's status for the current code. Absent in a report on all projects.
    const currentState = (await checks?.status(verb).catch(() => undefined))?.state;
    verbs.push({ verb, runs: recent.total, passed, failed, recent: oldestFirst, currentState });
  }
  return { total: latest.total, verbs, latest: latest.items };
}
