import { basename } from 'node:path';
import { plural, sample, terminalSafe } from '../../shared/text.ts';
import { formatLocalTime } from '../../shared/time.ts';
import type { FlaggedCall, ReplayResult } from '../replay/replay.ts';
import type { Paint, Style } from './frame/colour.ts';
import { truncate } from './frame/truncate.ts';

const MAX_SHOWN = 100;
const MAX_CALL = 200;
const WORDS = { deny: 'refused', ask: 'needed approval', warn: 'warned', pass: 'passed' };
const STYLES: Record<string, Style> = { deny: 'bad', ask: 'warn', warn: 'warn' };

const locationOf = ({ file, line }: { file: string; line: number }) => terminalSafe(`${basename(file)}:${line}`);

function renderCall(flagged: FlaggedCall, paint: Paint): string {
  const { time, agent, call, decision, findings } = flagged;
  const about = [locationOf(flagged), time && formatLocalTime(time), agent && `by ${terminalSafe(agent)}`];
  return [
    `${paint(STYLES[decision], WORDS[decision])}: ${terminalSafe(truncate(call, MAX_CALL))}`,
    ...findings.map(({ gate, problem }) => `  [${gate}] ${terminalSafe(problem)}`),
    `  ${about.filter(Boolean).join(', ')}\n`,
  ].join('\n');
}

/** What a replay cannot know, and so why its verdicts may differ from those of a live session. */
function limitations({ unknown: { commitsAndPushes, missingFolders }, skipped, policy }: ReplayResult): string[] {
  const [is, its] = missingFolders.length > 1 ? ['are', 'their'] : ['is', 'its'];
  return [
    'The state of the repository then. Each call was checked by its text alone; ignore rules and other files are as they are today.',
    'What the agent would have done after a refusal.',
    commitsAndPushes && `What was committed or pushed, in ${plural(commitsAndPushes, 'call')}.`,
    missingFolders.length &&
      `${terminalSafe(sample(missingFolders))} ${is} not on this machine, so ${its} ignore rules and ${its} policy were not seen.${policy ? '' : ' Give a policy with --policy.'}`,
    skipped.length &&
      `Calls on ${plural(skipped.length, 'skipped line')}: ${sample(skipped.map((it) => `${locationOf(it)} (${terminalSafe(it.why)})`))}`,
  ].flatMap((line) => (line ? `  - ${line}` : []));
}

export function renderReplay(replayed: ReplayResult, paint: Paint): string {
  const { files, calls, decisions, byGate, stopped, gates, policy } = replayed;
  const hidden = calls - decisions.pass - MAX_SHOWN;
  const counts = (['deny', 'ask', 'warn', 'pass'] as const).flatMap((decision) =>
    decisions[decision] || decision === 'deny' ? `${decisions[decision]} ${WORDS[decision]}` : [],
  );
  const perGate = [...new Set([...gates, ...Object.keys(byGate)])].map((gate) => `${gate} ${byGate[gate] ?? 0}`);
  return [
    ...stopped.slice(0, MAX_SHOWN).map((call) => renderCall(call, paint)),
    ...(hidden > 0 ? [`…and ${hidden} more. --json lists up to 10,000.\n`] : []),
    `${plural(calls, 'call')} in ${plural(files, 'transcript')}: ${counts.join(', ')}.`,
    `By gate: ${perGate.join(', ')}.`,
    `Policy: ${policy ? terminalSafe(policy) : "the project's own as it is today, if any"}, over the global one.`,
    '\nNot known:',
    ...limitations(replayed),
  ].join('\n');
}
