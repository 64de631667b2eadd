// A person accepts a looser policy by allowing the edit at the client's own prompt.
// The client reports a call's end only if the call ran,
// which after strut has asked about it means that the person allowed it.

import type { Effect } from '../../src/effects/effect.ts';
import type { HookEvent } from '../../src/engine/event.ts';
import type { GateContext } from '../../src/engine/gate.ts';
import { postCheckNotes } from '../../src/engine/post-check/post-check.ts';
import type { PolicyChange } from '../../src/project/policy/compare.ts';
import { describePolicyChange } from '../../src/project/policy/unaccepted-changes.ts';
import type { Project, ProjectFinder } from '../../src/project/project.ts';
import { shortHash } from '../../src/shared/hash.ts';
import { terminalSafe, terminalSafeJson } from '../../src/shared/text.ts';

/** The settings that the prompt showed. */
interface Offer {
  root: string;
  digests: string[];
}

const noteOf = ({ tool }: HookEvent): string | undefined => tool?.callId && `policy-${shortHash(tool.callId)}`;

async function loosened(project: Project, effects: readonly Effect[]): Promise<PolicyChange[]> {
  return (await import('./policy-edit.ts')).predictPolicyLoosening(project, effects);
}

export async function describePolicyLoosening(project: Project, effects: readonly Effect[]): Promise<string> {
  const shown = (await loosened(project, effects)).map((change) => {
    const text = describePolicyChange(change);
    return text === change.key ? `${terminalSafe(change.key)}: ${terminalSafeJson(change.value)}` : text;
  });
  return shown.length ? ` It loosens the policy, and allowing it accepts that: ${shown.join('; ')}.` : '';
}

/** Notes what the person is being asked to accept. */
export async function recordPolicyPrompt({ project, effects, event }: GateContext): Promise<void> {
  const note = noteOf(event);
  if (!note) return;
  const digests = (await loosened(project, effects)).map(({ digest }) => digest);
  if (!digests.length) return;
  postCheckNotes<Offer>(project.workspace, event.session).add(note, { root: project.root, digests });
}

/** After a call has run, accepts those of the settings shown for it that the policy now has. */
export async function acceptPromptedPolicy(event: HookEvent, workspace: ProjectFinder): Promise<void> {
  if (!event.name.startsWith('PostToolUse')) return;
  const [offers, note] = [postCheckNotes<Offer>(workspace, event.session), noteOf(event)];
  const offered = note && offers.read(note);
  if (!offered) return;
  offers.remove(note);
  const project = await workspace.projectAt(offered.root);
  const accepted = project.unacceptedChanges.filter(({ digest }) => offered.digests.includes(digest));
  if (!accepted.length) return;
  await project.grants.accept(accepted, 'prompt');
  const summary = `accepted at the prompt: ${accepted.map(describePolicyChange).join(', ')}`;
  await project.audit({ kind: 'trust', session: event.session, summary });
  await workspace.reopen(project);
}
