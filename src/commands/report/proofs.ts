// The newest proof of each branch, from the audit log.

import type { AuditRecord } from '../../project/store/audit-record.ts';
import { Checks } from '../../workflow/checks/checks.ts';
import { PROOF_RUNS, type Proof, proofSections } from '../../workflow/proof/proof.ts';
import { Proofs } from '../../workflow/proof/proofs.ts';
import { detailString, type ReportScope, recordTime } from './scope.ts';

const MAX_PROOFS = 6;
const MAX_ITEMS = 30;

export type ProofView = Awaited<ReturnType<typeof toProofView>>;

export const isProofRecord = ({ summary }: AuditRecord): boolean => summary.startsWith('proof ');

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The log cuts a long entry short, anywhere, so only whole items are kept. */
function loggedProof({ detail }: AuditRecord): Proof {
  const logged = Object(detail?.proof);
  const whole = (list: string, ...fields: string[]) =>
    listOf(logged[list]).filter((item) => fields.every((field) => field in Object(item)));
  const texts = (list: string) => listOf(logged[list]).filter((item) => typeof item === 'string');
  const cutNote = logged.milliseconds === undefined || JSON.stringify(logged).includes('"…"');
  return {
    rows: whole('rows', 'run', 'outcome', 'summary'),
    functions: whole('functions', 'file', 'name', 'line', 'outcome'),
    oldTests: whole('oldTests', 'test', 'fate'),
    flaky: texts('flaky'),
    notes: [...texts('notes'), ...(cutNote ? ['The log holds only the start of this proof.'] : [])],
    milliseconds: Number(logged.milliseconds) || 0,
  } as Proof;
}

/** If the code is still the one that was proved, this is whole, and knows the tests that were accepted since. */
async function currentProof(scope: ReportScope, record: AuditRecord): Promise<Proof | undefined> {
  const project = await scope.projectAt(record.project);
  if (!project) return undefined;
  const checks = new Checks(project);
  if ((await checks.codeHash()) !== detailString(record, 'codeHash')) return undefined;
  return new Proofs(project, checks).latest({ branch: detailString(record, 'branch') });
}

async function toProofView(scope: ReportScope, record: AuditRecord) {
  const current = await currentProof(scope, record).catch(() => undefined);
  const proof = current ?? loggedProof(record);
  return {
    time: recordTime(record),
    project: record.project,
    branch: detailString(record, 'branch'),
    codeHash: detailString(record, 'codeHash')?.slice(0, 8),
    isCurrent: current !== undefined,
    holds: current ? current.rows.every(({ outcome }) => outcome !== 'failed') : record.summary === 'proof passed',
    ms: proof.milliseconds,
    rows: proof.rows.map(({ run, outcome, summary }) => ({ name: PROOF_RUNS[run], outcome, summary })),
    lists: proofSections(proof).map(({ heading, items }) => ({
      heading,
      items: items.slice(0, MAX_ITEMS),
      total: items.length,
    })),
  };
}

export async function buildProofViews(scope: ReportScope): Promise<ProofView[]> {
  const newest = new Map<string, AuditRecord>();
  for (const record of await scope.records({ kind: 'check' })) {
    const key = `${record.project} ${detailString(record, 'branch')}`;
    if (isProofRecord(record) && !newest.has(key)) newest.set(key, record);
  }
  const latest = [...newest.values()].sort((a, b) => recordTime(b) - recordTime(a)).slice(0, MAX_PROOFS);
  return Promise.all(latest.map((record) => toProofView(scope, record)));
}
