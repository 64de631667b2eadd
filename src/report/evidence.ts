// The checks that strut ran itself.
import { remember } from '../base/lazy.ts';
import { Checks } from '../checks/checks.ts';
import type { CommandRun } from '../checks/evidence.ts';
import type { Standing } from '../checks/problems.ts';
import { VERBS, type Verb } from '../policy/checks.ts';
import type { AuditRecord } from '../store/record.ts';
import { detailOf, Newest, type Scope, timeOf } from './scope.ts';

const MAX_LATEST = 25;
const MAX_RECENT = 24;

export interface CheckRun {
  time: number;
  project?: string;
  verb: string;
  /** `red` is a failure that a step asks for: new tests, before their code. */
  outcome: string;
  command: string;
  ms: number;
  codeHash?: string;
}

export interface VerbView {
  verb: string;
  runs: number;
  passed: number;
  /** Less those that were meant to. */
  failed: number;
  /** Outcomes, oldest first. */
  recent: string[];
  /** For this project's code as it is now. */
  standing?: Standing['state'];
}

export interface EvidenceView {
  total: number;
  verbs: VerbView[];
  latest: CheckRun[];
}

function checkRunOf(record: AuditRecord): CheckRun {
  const [, verb = '', outcome = '', command = ''] = /^(\S+) (\S+): (.*)/s.exec(record.summary) ?? [];
  const runs = [record.detail?.runs ?? []].flat() as Partial<CommandRun>[];
  return {
    time: timeOf(record),
    project: record.project,
    verb,
    outcome: outcome === 'failed' && detailOf(record, 'redness') === 'red' ? 'red' : outcome,
    command,
    ms: runs.reduce((sum, { milliseconds = 0 }) => sum + milliseconds, 0),
    codeHash: detailOf(record, 'codeHash')?.slice(0, 8),
  };
}

export async function evidenceOf(scope: Scope): Promise<EvidenceView> {
  const latest = new Newest<CheckRun>(MAX_LATEST);
  const byVerb = new Map<string, { passed: number; failed: number; recent: Newest<CheckRun> }>();
  for (const stream of await scope.streams({ kind: 'check' })) {
    for (const record of stream) {
      const run = checkRunOf(record);
      // A baseline is the tests of the base, run only to compare with.
      if (run.verb === 'baseline') continue;
      const tally = remember(byVerb, run.verb, () => ({
        passed: 0,
        failed: 0,
        recent: new Newest<CheckRun>(MAX_RECENT),
      }));
      tally.passed += Number(run.outcome === 'passed');
      tally.failed += Number(run.outcome === 'failed' || run.outcome === 'cannot-run');
      tally.recent.add(run);
      latest.add(run);
    }
  }
  const checks = scope.roots && new Checks(scope.here);
  const standing = async (verb: Verb) => (await checks?.standing(verb).catch(() => undefined))?.state;
  const verbs: VerbView[] = [];
  for (const verb of VERBS) {
    const { passed = 0, failed = 0, recent } = byVerb.get(verb) ?? {};
    if (!recent) continue;
    const outcomes = recent.items.map(({ outcome }) => outcome).reverse();
    verbs.push({ verb, runs: recent.total, passed, failed, recent: outcomes, standing: await standing(verb) });
  }
  return { total: latest.total, verbs, latest: latest.items };
}
