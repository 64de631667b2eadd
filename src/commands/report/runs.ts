// Workflow runs as timelines, built from the events that the engine logged.

import type { AuditRecord } from '../../project/store/audit-record.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { loadActiveRun } from '../../workflow/active-run.ts';
import { type LoggedRunEvent, type RunEvent, readRunEvent } from '../../workflow/history.ts';
import { stepInstruction } from '../../workflow/next.ts';
import { NewestItems, type ReportScope } from './scope.ts';

const MAX_RUNS = 20;
const MAX_SPANS = 60;
/** How many events of one run are kept, which is enough for the spans that are shown. */
const MAX_EVENTS = 1000;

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

export type RunView = Awaited<ReturnType<typeof buildRunView>>;

export type RunsView = Awaited<ReturnType<typeof buildRunsView>>;

const ENDINGS = new Map<RunEvent['move'], StepEnding>([
  ['complete', 'done'],
  ['approve', 'approved'],
  ['sent back', 'sent back'],
  ['back', 'sent back'],
  ['reject', 'sent back'],
  ['halted', 'halted'],
  ['reset', 'halted'],
]);
const STATUSES: Record<string, RunStatus> = { halted: 'halted', person: 'waiting', paused: 'waiting' };

interface LoggedRun {
  project?: string;
  time: number;
  /** Newest first. */
  events: LoggedRunEvent[];
  /** Absent if the start has been pruned from the log. */
  start?: LoggedRunEvent;
  branch?: string;
  /** No later run followed it in its project. */
  isLatest: boolean;
}

function noteFor({ result, remark, description }: LoggedRunEvent, ending: StepEnding): string | undefined {
  if (ending === 'done' || ending === 'approved') return result ?? remark;
  return description.replace(/^was /, '') + (remark ? `: ${remark}` : '');
}

/** One span for each event that ended a step. `refusals` counts the refused completions since the last of them. */
function toSpans(events: LoggedRunEvent[], startedAt: number): { spans: StepSpan[]; refusals: number } {
  const spans: StepSpan[] = [];
  let refusals = 0;
  for (const event of events.toReversed()) {
    if (event.move === 'refuse') refusals++;
    const ending = ENDINGS.get(event.move);
    if (!ending) continue;
    const { task, time: to } = event;
    const step = event.from ?? event.step ?? '?';
    const last = spans.at(-1);
    // An approval and the completion that follows it are shown as one span.
    if (ending === 'done' && last?.ending === 'approved' && last.step === step) last.to = to;
    else spans.push({ step, task, from: last?.to ?? startedAt, to, ending, refusals, note: noteFor(event, ending) });
    refusals = 0;
  }
  return { spans, refusals };
}

function loggedStatus({ events: [last], isLatest, project = '' }: LoggedRun, { workspace }: ReportScope): RunStatus {
  if (last?.move === 'reset') return 'reset';
  if (isLatest && workspace.store.runs.hasActive(project)) return 'under way';
  return (last?.move === 'complete' || last?.move === 'approve') && !last.next ? 'finished' : 'abandoned';
}

/** The log does not say what a run is waiting for now, so this asks the engine. */
async function currentPosition(root: string | undefined, scope: ReportScope) {
  const project = await scope.projectAt(root);
  const activeRun = project && (await loadActiveRun(project));
  if (!activeRun) return undefined;
  const { state, step, task } = await stepInstruction(activeRun);
  return { status: STATUSES[state] ?? 'under way', step, task: task?.id, halt: activeRun.stored.state.halt };
}

/** `note` says why the run has halted, or is its pull request's URL. `time` is that of its last event. */
async function buildRunView(run: LoggedRun, scope: ReportScope) {
  const { events, start, project, branch, time } = run;
  const first = events.at(-1) as LoggedRunEvent;
  const { spans, refusals } = toSpans(events, first.time);
  let status = loggedStatus(run, scope);
  let note = spans.findLast((span) => span.ending === 'done' && span.note?.startsWith('http'))?.note;
  if (status === 'under way') {
    const now = await currentPosition(project, scope).catch(() => undefined);
    const from = spans.at(-1)?.to ?? first.time;
    if (now) spans.push({ step: now.step, task: now.task, from, to: scope.now, ending: 'open', refusals });
    [status, note] = [now?.status ?? 'abandoned', now?.halt];
  }
  const { workflow = 'unknown', time: startedAt } = start ?? first;
  const shown = { spans: spans.slice(-MAX_SPANS), isTruncated: first !== start || spans.length > MAX_SPANS };
  return { project, workflow, change: start?.change, branch, status, note, startedAt, time, ...shown };
}

/** Groups entries, newest first, into runs. A run with an event since `since` is followed back to its start. */
function* groupIntoRuns(records: Iterable<AuditRecord>, since = 0): Generator<LoggedRun> {
  const open = new Map<string | undefined, LoggedRun>();
  const seen = new Set<string | undefined>();
  for (const record of records) {
    const event = readRunEvent(record);
    const { project, time } = event;
    if (time < since && !open.size) break;
    if (time < since && !open.has(project)) continue;
    const run = getOrCompute(open, project, () => ({ project, time, events: [], isLatest: !seen.has(project) }));
    seen.add(project);
    if (run.events.length < MAX_EVENTS) run.events.push(event);
    run.branch ??= event.branch;
    if (event.move !== 'start') continue;
    open.delete(project);
    yield { ...run, start: event };
  }
  yield* open.values();
}

/** The runs that are under way come first. */
export async function buildRunsView(scope: ReportScope) {
  const [active, ended] = [new NewestItems<LoggedRun>(MAX_RUNS), new NewestItems<LoggedRun>(MAX_RUNS)];
  let finished = 0;
  for (const records of await scope.recordsByRoot({ kind: 'workflow', since: undefined })) {
    for (const run of groupIntoRuns(records, scope.since)) {
      const status = loggedStatus(run, scope);
      if (status === 'finished') finished++;
      (status === 'under way' ? active : ended).add(run);
    }
  }
  const shown = [...active.items, ...ended.items].slice(0, MAX_RUNS);
  const latest = await Promise.all(shown.map((run) => buildRunView(run, scope)));
  return { total: active.total + ended.total, finished, latest };
}
