import { basename } from 'node:path';
import { plural, sample, terminalSafe } from '../../shared/text.ts';
import { formatLocalTime } from '../../shared/time.ts';
import type { FlaggedCall, ReplayResult } from '../replay/replay.ts';

const MAX_SHOWN = 100;
const MAX_CALL = 200;
const WORDS = { deny: 'refused', ask: 'put to a person', warn: 'warned', pass: 'passed' };

const placeOf = ({ file, line }: { file: string; line: number }) => terminalSafe(`${basename(file)}:${line}`);

function entry(stopped: FlaggedCall): string {
  const { time, agent, call, decision, findings } = stopped;
  const about = [placeOf(stopped), time && formatLocalTime(time), agent && `by ${terminalSafe(agent)}`];
  return [
    `${WORDS[decision]}: ${terminalSafe(call.length > MAX_CALL ? `${call.slice(0, MAX_CALL)}…` : call)}`,
    ...findings.map(({ gate, problem }) => `  [${gate}] ${terminalSafe(problem)}`),
    `  ${about.filter(Boolean).join(', ')}\n`,
  ].join('\n');
}

function unknowns({ unknown: { commitsAndPushes, missingFolders }, skipped, policy }: ReplayResult): string[] {
  const [it, its] = missingFolders.length > 1 ? ['are', 'their'] : ['is', 'its'];
  return [
    'The state of the repository then. Each call was judged on its own text; ignore rules and other files are as they are today.',
    'What the agent would have done after a refusal.',
    commitsAndPushes && `What was committed or pushed, in ${plural(commitsAndPushes, 'call')}.`,
    missingFolders.length &&
      `${terminalSafe(sample(missingFolders))} ${it} not on this machine, so ${its} ignore rules and ${its} policy were not seen.${policy ? '' : ' Give a policy with --policy.'}`,
    skipped.length &&
      `Calls on ${plural(skipped.length, 'skipped line')}: ${sample(skipped.map((it) => `${placeOf(it)} (${terminalSafe(it.why)})`))}`,
  ].flatMap((line) => (line ? `  - ${line}` : []));
}

export function renderReplay(replayed: ReplayResult): string {
  const { files, calls, decisions, byGate, stopped, gates, policy } = replayed;
  const hidden = calls - decisions.pass - MAX_SHOWN;
  const counts = (['deny', 'ask', 'warn', 'pass'] as const).flatMap((decision) =>
    decisions[decision] || decision === 'deny' ? `${decisions[decision]} ${WORDS[decision]}` : [],
  );
  const perGate = [...new Set([...gates, ...Object.keys(byGate)])].map((gate) => `${gate} ${byGate[gate] ?? 0}`);
  return [
    ...stopped.slice(0, MAX_SHOWN).map(entry),
    ...(hidden > 0 ? [`…and ${hidden} more. --json lists up to 10,000.\n`] : []),
    `${plural(calls, 'call')} in ${plural(files, 'transcript')}: ${counts.join(', ')}.`,
    `By gate: ${perGate.join(', ')}.`,
    `Policy: ${policy ? terminalSafe(policy) : "the project's own as it is today, if any"}, over the global one.`,
    '\nNot known:',
    ...unknowns(replayed),
  ].join('\n');
}
