// Lays out the row above the prompt.
import type { RunView, StepView } from '../../../../src/commands/session/protocol.ts';

export interface Segment {
  text: string;
  style?: 'strong' | 'dim' | 'current' | 'waiting';
}

const GAP = '  ';
/** A task's title is cut down to this before any step is left out. */
const MIN_TASK = 18;

function formatElapsed(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return `${Math.max(Math.floor(ms / 1000), 0)}s`;
  return minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

const widthOf = (segments: Segment[]): number => segments.reduce((sum, { text }) => sum + text.length, 0);

/** The steps around the current one that fit in `room`. The current one is always shown. */
function stepSegments(steps: StepView[], isWaiting: boolean, room: number): Segment[] {
  const current = steps.findIndex(({ state }) => state === 'current');
  const segment = ({ id, state }: StepView): Segment =>
    state === 'current'
      ? { text: ` ▸ ${id}`, style: isWaiting ? 'waiting' : 'current' }
      : { text: state === 'done' ? ` ✓ ${id}` : ` · ${id}`, style: 'dim' };
  const between = (from: number, to: number): Segment[] => [
    ...(from > 0 ? [{ text: ' …', style: 'dim' } as const] : []),
    ...steps.slice(from, to).map(segment),
    ...(to < steps.length ? [{ text: ' …', style: 'dim' } as const] : []),
  ];
  let [from, to] = [0, steps.length];
  while (widthOf(between(from, to)) > room && to - from > 1) {
    if (current - from >= to - 1 - current) from++;
    else to--;
  }
  return between(from, to);
}

/** The row's text, in at most `columns`. */
export function layOutRow(
  { workflow, steps, task = '', startedAt, usd, decision }: RunView,
  columns: number,
  now: number,
): Segment[] {
  const position = `${steps.findIndex(({ state }) => state === 'current') + 1}/${steps.length}`;
  const head: Segment[] = [{ text: workflow, style: 'strong' }, { text: ` ${position} ` }];
  const spent = [formatElapsed(now - startedAt), ...(usd === undefined ? [] : [`$${usd.toFixed(2)}`])];
  const tail: Segment = { text: GAP + spent.join(GAP), style: 'dim' };
  const room = columns - widthOf([...head, tail]);
  const shownSteps = stepSegments(
    steps,
    decision !== undefined,
    room - (task ? GAP.length + Math.min(task.length, MIN_TASK) : 0),
  );
  const taskRoom = room - widthOf(shownSteps) - GAP.length;
  const title = task.length > taskRoom ? `${task.slice(0, Math.max(taskRoom - 1, 0)).trimEnd()}…` : task;
  return [...head, ...shownSteps, ...(task && taskRoom > 1 ? [{ text: GAP + title }] : []), tail];
}
