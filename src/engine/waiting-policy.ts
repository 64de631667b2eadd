// An event's part in a loosened policy: remembering the base, offering acceptance, and saying what waits.
import { describe } from '../base/problem.ts';
import { nameOf, waitingProblem } from '../policy/waiting.ts';
import type { Project } from '../project/project.ts';
import { standingOf } from '../project/standing.ts';
import { offer } from '../self-protect/policy-prompt.ts';
import type { Verdict } from './api.ts';
import type { Facts } from './context.ts';
import { isFirstMention } from './first-mention.ts';

/** For a refusal that the policy as it is written would not have made. */
export const waitingLine = ({ waiting }: Project): string => `[strut] ${describe(waitingProblem(waiting.map(nameOf)))}`;

/** Resolves to what the person should be told: once in a session for each change, when it is also logged. */
export async function followPolicy({ event, project, effects }: Facts, verdict: Verdict): Promise<string[]> {
  const { root, loaded, waiting } = project;
  // Where this fails, the next event compares the policy again, and the log reports what is wrong with the disk.
  await loaded.save?.().catch(() => {});
  const isAsked = verdict.findings.some((it) => it.gate === 'self-protect' && it.mode === 'block' && it.root === root);
  if (verdict.decision === 'ask' && isAsked) await offer(project, effects, event);
  if (!waiting.length || standingOf(project).off === 'everywhere') return [];

  const key = `${root} ${waiting.map(({ digest }) => digest)}`;
  if (event.sender === 'git' || !isFirstMention(project, event, 'policy', key)) return [];
  const summary = `waiting for a person: ${waiting.map(nameOf).join(', ')}`;
  await project.audit({ kind: 'policy', session: event.session, summary, once: `waiting ${event.session} ${key}` });
  return [waitingLine(project)];
}
