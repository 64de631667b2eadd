// The checks that strut ran itself.

import { CHECK_KINDS, type CheckKind } from '../../project/policy/checks-schema.ts';
import type { AuditRecord } from '../../project/store/audit-record.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import type { CommandRun } from '../../workflow/checks/check-run-store.ts';
import { Checks } from '../../workflow/checks/checks.ts';
import type { CheckStatus } from '../../workflow/checks/problems.ts';
import { detailString, NewestItems, type ReportScope, recordTime } from './scope.ts';

const MAX_LATEST = 25;
const MAX_RECENT = 24;

export interface CheckRunView {
  time: number;
  project?: string;
  verb: string;
  /** `red` is a failure that a step asks for: new tests, before their code. */
  outcome: string;
  command: string;
  ms: number;
  codeHash?: string;
}

export interface CheckSummaryView {
  verb: string;
  runs: number;
  passed: number;
  /** Less those that were meant to. */
  failed: number;
  /** Outcomes, oldest first. */
  recent: string[];
  /** For this project's code as it is now. */
  currentState?: CheckStatus['state'];
}

export interface EvidenceView {
  total: number;
  verbs: CheckSummaryView[];
  latest: CheckRunView[];
}

function checkRunOf(record: AuditRecord): CheckRunView {
  const [, verb = '', outcome = '', command = ''] = /^(\S+) (\S+): (.*)/s.exec(record.summary) ?? [];
  const runs = [record.detail?.runs ?? []].flat() as Partial<CommandRun>[];
  return {
    time: recordTime(record),
    project: record.project,
    verb,
    outcome: outcome === 'failed' && detailString(record, 'redness') === 'red' ? 'red' : outcome,
    command,
    ms: runs.reduce((sum, { milliseconds = 0 }) => sum + milliseconds, 0),
    codeHash: detailString(record, 'codeHash')?.slice(0, 8),
  };
}

export async function buildEvidenceView(scope: ReportScope): Promise<EvidenceView> {
  const latest = new NewestItems<CheckRunView>(MAX_LATEST);
  const byVerb = new Map<string, { passed: number; failed: number; recent: NewestItems<CheckRunView> }>();
  for (const stream of await scope.recordsByRoot({ kind: 'check' })) {
    for (const record of stream) {
      const run = checkRunOf(record);
      // A baseline is the tests of the base, run only to compare with.
      if (run.verb === 'baseline') continue;
      const tally = getOrCompute(byVerb, run.verb, () => ({
        passed: 0,
        failed: 0,
        recent: new NewestItems<CheckRunView>(MAX_RECENT),
      }));
      tally.passed += Number(run.outcome === 'passed');
      tally.failed += Number(run.outcome === 'failed' || run.outcome === 'cannot-run');
      tally.recent.add(run);
      latest.add(run);
    }
  }
  const checks = scope.roots && new Checks(scope.currentProject);
  const standing = async (verb: CheckKind) => (await checks?.status(verb).catch(() => undefined))?.state;
  const verbs: CheckSummaryView[] = [];
  for (const verb of CHECK_KINDS) {
    const { passed = 0, failed = 0, recent } = byVerb.get(verb) ?? {};
    if (!recent) continue;
    const outcomes = recent.items.map(({ outcome }) => outcome).reverse();
    verbs.push({ verb, runs: recent.total, passed, failed, recent: outcomes, currentState: await standing(verb) });
  }
  return { total: latest.total, verbs, latest: latest.items };
}
