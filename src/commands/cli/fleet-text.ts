// The text output of `strut fleet`. Names come from other machines, so their control characters are escaped.
import { formatColumns, formatDuration, plural, terminalSafe } from '../../shared/text.ts';
import { FEATURES_LIST, type FleetCommands, type FleetStatusRow } from '../../workflow/claims/fleet/commands.ts';

type Report<Name extends keyof FleetCommands> = Awaited<ReturnType<FleetCommands[Name]>>;

const span = (seconds: number) => formatDuration(seconds * 1000);

const table = (rows: string[][]) => formatColumns(rows.map((row) => row.map(terminalSafe)));

const listName = (list: string) => (list === FEATURES_LIST ? 'features' : list);

export function renderClaim({ task, list, granted, holder, secondsLeft }: Report<'claim'>): string {
  const [what, left] = [`${task} (${listName(list)})`, span(secondsLeft)];
  return terminalSafe(
    granted
      ? `Claimed ${what} as ${holder} for ${left}. \`strut fleet heartbeat\` renews it.`
      : `${what} is held by ${holder}, whose lease has ${left} left. Next: pick another, or see \`strut fleet status\``,
  );
}

export const renderRelease = ({ task, released, done }: Report<'release'>): string =>
  terminalSafe(`${task} is ${done ? 'done' : 'released'}${released ? '' : ' already'}.`);

export function renderHeartbeat({ renewed, lost }: Report<'heartbeat'>): string {
  const losses = lost.map(({ task, holder }) => `Lost ${task}${holder ? ` to ${holder}` : ''}. Stop working on it.`);
  const renewal = renewed.length ? `Renewed ${renewed.join(', ')}.` : 'This session holds no lease.';
  return [...(losses.length && !renewed.length ? [] : [renewal]), ...losses].map(terminalSafe).join('\n');
}

export function renderStatus({ project, claims }: Report<'status'>): string {
  const inState = (wanted: string) => claims.filter(({ state }) => state === wanted);
  const [held, lapsed, done] = [inState('held'), inState('lapsed'), inState('done')];
  const lease = ({ state, secondsLeft }: FleetStatusRow) => (state === 'held' ? `${span(secondsLeft)} left` : state);
  const rows = [...held, ...lapsed].map((claim) => [claim.task, listName(claim.list), claim.holder, lease(claim)]);
  const summary = terminalSafe(`${project}: ${held.length} held, ${lapsed.length} lapsed, ${done.length} done`);
  return rows.length ? `${summary}\n\n${table([['TASK', 'LIST', 'HOLDER', 'LEASE'], ...rows])}` : summary;
}

export function renderMetrics(all: Report<'metrics'>): string {
  const timing = (count: number, spread: typeof all.heldSeconds) =>
    spread ? `${span(spread.mean)} on average over ${plural(count, 'claim')}, ${span(spread.max)} at most` : 'none yet';
  const percent = (all.contentionRate * 100).toFixed(1);
  const summary = table([
    ['Project', all.project],
    ['Contention', `${percent}%: ${all.refused} of ${plural(all.requests, 'request')} refused`],
    ['Completion time', timing(all.done, all.completionSeconds)],
    ['Time held', timing(all.done + all.released, all.heldSeconds)],
  ]);
  const counts = ['granted', 'refused', 'takeovers', 'released', 'done'] as const;
  const rows = all.instances.map((one) => [one.instance, ...counts.map((key) => String(one[key])), one.lastActive]);
  const head = ['instance', ...counts, 'last active'].map((name) => name.toUpperCase());
  return rows.length ? `${summary}\n\n${table([head, ...rows])}` : summary;
}
