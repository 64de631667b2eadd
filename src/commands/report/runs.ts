// Workflow runs, put together again from their moves in the log.

import type { AuditRecord } from '../../project/store/audit-record.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { loadActiveRun } from '../../workflow/active-run.ts';
import { nextInstruction } from '../../workflow/next.ts';
import { detailString, NewestItems, type ReportScope, recordTime } from './scope.ts';

const MAX_RUNS = 20;
const MAX_SPANS = 60;
/** Enough for the spans that are shown. */
const MAX_MOVES = 1000;

export type StepEnding = 'done' | 'approved' | 'sent back' | 'halted' | 'open';
export type RunStatus = 'under way' | 'waiting' | 'halted' | 'finished' | 'reset' | 'abandoned';

/** The time that a run spent on one step, and how that ended. */
export interface StepSpan {
  step: string;
  task?: string;
  from: number;
  to: number;
  ending: StepEnding;
  /** How often the engine refused to complete it. */
  refusals: number;
  note?: string;
}

export interface RunView {
  project?: string;
  workflow: string;
  change?: string;
  branch?: string;
  status: RunStatus;
  /** Why it has halted, or its pull request. */
  note?: string;
  startedAt: number;
  /** Of its last move. */
  time: number;
  spans: StepSpan[];
  /** Earlier steps are left out. */
  isTruncated: boolean;
}

export interface RunsView {
  total: number;
  finished: number;
  latest: RunView[];
}

const ENDINGS = new Map<string | undefined, StepEnding>([
  ['complete', 'done'],
  ['approve', 'approved'],
  ['sent back', 'sent back'],
  ['back', 'sent back'],
  ['reject', 'sent back'],
  ['halted', 'halted'],
  ['reset', 'halted'],
]);
const STATUSES: Record<string, RunStatus> = { halted: 'halted', person: 'waiting', paused: 'waiting' };

const moveOf = (record: AuditRecord) => detailString(record, 'move');

/** A run's moves, newest first. */
interface Moves {
  project?: string;
  time: number;
  moves: AuditRecord[];
  start?: AuditRecord;
  branch?: string;
  /** No later run followed it in its project. */
  isLast: boolean;
}

function noteOn(record: AuditRecord, ending: StepEnding): string | undefined {
  if (ending === 'done' || ending === 'approved')
    return detailString(record, 'result') ?? detailString(record, 'remark');
  const remark = detailString(record, 'remark');
  const said = record.summary.replace(`${detailString(record, 'workflow')} `, '').replace(/^was /, '');
  return remark ? `${said}: ${remark}` : said;
}

function spansOf(moves: AuditRecord[], startedAt: number): { spans: StepSpan[]; refusals: number } {
  const spans: StepSpan[] = [];
  let refusals = 0;
  for (const record of moves.toReversed()) {
    if (moveOf(record) === 'refuse') refusals++;
    const ending = ENDINGS.get(moveOf(record));
    if (!ending) continue;
    const [step, task] = [
      detailString(record, 'from') ?? detailString(record, 'step') ?? '?',
      detailString(record, 'task'),
    ];
    const last = spans.at(-1);
    const span = { step, task, to: recordTime(record), ending, refusals, note: noteOn(record, ending) };
    // An approval and the completion that follows it are one wait.
    if (ending === 'done' && last?.ending === 'approved' && last.step === step) last.to = span.to;
    else spans.push({ ...span, from: last?.to ?? startedAt });
    refusals = 0;
  }
  return { spans, refusals };
}

function statusOf({ moves: [last], isLast, project = '' }: Moves, { workspace }: ReportScope): RunStatus {
  if (last && moveOf(last) === 'reset') return 'reset';
  if (isLast && workspace.store.runs.hasActive(project)) return 'under way';
  const isEnd = last && ['complete', 'approve'].includes(moveOf(last) ?? '') && !detailString(last, 'next');
  return isEnd ? 'finished' : 'abandoned';
}

/** Only the run's own file says what it waits for. */
async function whereItStands(root: string | undefined, scope: ReportScope) {
  const project = await scope.projectAt(root);
  const next = project && (await nextInstruction(project));
  if (!project || !next || !('step' in next)) return undefined;
  const halt = (await loadActiveRun(project))?.stored.state.halt;
  return { status: STATUSES[next.state] ?? 'under way', step: next.step, task: next.task?.id, halt };
}

async function viewOf(run: Moves, scope: ReportScope): Promise<RunView> {
  const { moves, start, project, branch, time } = run;
  const first = moves.at(-1) as AuditRecord;
  const { spans, refusals } = spansOf(moves, recordTime(first));
  let status = statusOf(run, scope);
  let note = spans.findLast((span) => span.ending === 'done' && span.note?.startsWith('http'))?.note;
  if (status === 'under way') {
    const now = await whereItStands(project, scope).catch(() => undefined);
    const from = spans.at(-1)?.to ?? recordTime(first);
    if (now) spans.push({ step: now.step, task: now.task, from, to: scope.now, ending: 'open', refusals });
    [status, note] = [now?.status ?? 'abandoned', now?.halt];
  }
  return {
    project,
    workflow: detailString(start ?? first, 'workflow') ?? 'unknown',
    change: start && detailString(start, 'change'),
    branch,
    status,
    note,
    startedAt: recordTime(start ?? first),
    time,
    spans: spans.slice(-MAX_SPANS),
    isTruncated: first !== start || spans.length > MAX_SPANS,
  };
}

/** Each run that moved in the period, followed back to its start. */
function* movesOf(stream: Iterable<AuditRecord>, since = 0): Generator<Moves> {
  const open = new Map<string | undefined, Moves>();
  const seen = new Set<string | undefined>();
  for (const record of stream) {
    const [{ project }, time] = [record, recordTime(record)];
    if (time < since && !open.size) break;
    if (time < since && !open.has(project)) continue;
    const run = getOrCompute(open, project, () => ({ project, time, moves: [], isLast: !seen.has(project) }));
    seen.add(project);
    if (run.moves.length < MAX_MOVES) run.moves.push(record);
    run.branch ??= detailString(record, 'branch');
    if (moveOf(record) !== 'start') continue;
    open.delete(project);
    yield { ...run, start: record };
  }
  yield* open.values();
}

export async function buildRunsView(scope: ReportScope): Promise<RunsView> {
  const [going, ended] = [new NewestItems<Moves>(MAX_RUNS), new NewestItems<Moves>(MAX_RUNS)];
  let finished = 0;
  for (const stream of await scope.recordsByRoot({ kind: 'workflow', since: undefined })) {
    for (const run of movesOf(stream, scope.since)) {
      const status = statusOf(run, scope);
      if (status === 'finished') finished++;
      (status === 'under way' ? going : ended).add(run);
    }
  }
  const shown = [...going.items, ...ended.items].slice(0, MAX_RUNS);
  const latest = await Promise.all(shown.map((run) => viewOf(run, scope)));
  return { total: going.total + ended.total, finished, latest };
}
