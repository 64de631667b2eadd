import { basename } from 'node:path';
import { inert, plural, sample } from '../base/text.ts';
import { localTime } from '../base/time.ts';
import type { Replayed, Stopped } from '../replay/replay.ts';

const MAX_SHOWN = 100;
const MAX_CALL = 200;
const WORDS = { deny: 'refused', ask: 'put to a person', warn: 'warned', pass: 'passed' };

const placeOf = ({ file, line }: { file: string; line: number }) => inert(`${basename(file)}:${line}`);

function entry(stopped: Stopped): string {
  const { time, agent, call, decision, findings } = stopped;
  const about = [placeOf(stopped), time && localTime(time), agent && `by ${inert(agent)}`];
  return [
    `${WORDS[decision]}: ${inert(call.length > MAX_CALL ? `${call.slice(0, MAX_CALL)}…` : call)}`,
    ...findings.map(({ gate, problem }) => `  [${gate}] ${inert(problem)}`),
    `  ${about.filter(Boolean).join(', ')}\n`,
  ].join('\n');
}

function unknowns({ unknown: { commitsAndPushes, missingFolders }, skipped, policy }: Replayed): string[] {
  const [it, its] = missingFolders.length > 1 ? ['are', 'their'] : ['is', 'its'];
  return [
    'The state of the repository then. Each call was judged on its own text; ignore rules and other files are as they are today.',
    'What the agent would have done after a refusal.',
    commitsAndPushes && `What was committed or pushed, in ${plural(commitsAndPushes, 'call')}.`,
    missingFolders.length &&
      `${inert(sample(missingFolders))} ${it} not on this machine, so ${its} ignore rules and ${its} policy were not seen.${policy ? '' : ' Give a policy with --policy.'}`,
    skipped.length &&
      `Calls on ${plural(skipped.length, 'skipped line')}: ${sample(skipped.map((it) => `${placeOf(it)} (${inert(it.why)})`))}`,
  ].flatMap((line) => (line ? `  - ${line}` : []));
}

export function renderReplay(replayed: Replayed): string {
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
    `Policy: ${policy ? inert(policy) : "the project's own as it is today, if any"}, over the global one.`,
    '\nNot known:',
    ...unknowns(replayed),
  ].join('\n');
}
