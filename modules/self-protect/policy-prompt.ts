// The client's own prompt accepts a loosening of the policy. The client reports a call's end only if the call ran,
// which after strut has asked about it means that the person allowed it.

import type { Effect } from '../../src/effects/effect.ts';
import type { PolicyChange } from '../../src/project/policy/compare.ts';
import { describePolicyChange } from '../../src/project/policy/unaccepted-changes.ts';
import type { Project, ProjectFinder } from '../../src/project/project.ts';
import { SessionNotes } from '../../src/project/store/session-notes.ts';
import { CLIENT_ENV } from '../../src/shared/client-env.ts';
import { shortHash } from '../../src/shared/hash.ts';
import { terminalSafe, terminalSafeJson } from '../../src/shared/text.ts';

/** Which call, in which session. */
interface Call {
  session?: string;
  tool?: { callId?: string };
}

interface Offer {
  root: string;
  digests: string[];
}

/** A hook entry starts strut after a call only while its session has a note in this folder. */
const offersOf = ({ store, caller }: ProjectFinder, { session = '' }: Call) =>
  new SessionNotes<Offer>(store.dir, 'watching', caller.env[CLIENT_ENV.sessionId] ?? session);

const noteOf = ({ tool }: Call): string | undefined => tool?.callId && `policy-${shortHash(tool.callId)}`;

async function loosened(project: Project, effects: readonly Effect[]): Promise<PolicyChange[]> {
  return (await import('./policy-edit.ts')).predictPolicyLoosening(project, effects);
}

export async function describePolicyLoosening(project: Project, effects: readonly Effect[]): Promise<string> {
  const shown = (await loosened(project, effects)).map((change) =>
    describePolicyChange(change) === change.key
      ? `${terminalSafe(change.key)}: ${terminalSafeJson(change.value)}`
      : describePolicyChange(change),
  );
  return shown.length ? ` It loosens the policy, and allowing it accepts that: ${shown.join('; ')}.` : '';
}

/** Notes what the person is being asked to accept. */
export async function recordPolicyPrompt(project: Project, effects: readonly Effect[], call: Call): Promise<void> {
  const note = noteOf(call);
  const digests = note ? (await loosened(project, effects)).map(({ digest }) => digest) : [];
  if (note && digests.length) offersOf(project.workspace, call).add(note, { root: project.root, digests });
}

/** After a call has run, accepts those of the settings shown for it that the policy now has. */
export async function acceptPromptedPolicy(workspace: ProjectFinder, call: Call): Promise<void> {
  const [offers, note] = [offersOf(workspace, call), noteOf(call)];
  const offered = note && offers.read(note);
  if (!offered) return;
  offers.remove(note);
  const project = await workspace.projectAt(offered.root);
  const accepted = project.unacceptedChanges.filter(({ digest }) => offered.digests.includes(digest));
  if (!accepted.length) return;
  await project.grants.accept(accepted, 'prompt');
  const summary = `accepted at the prompt: ${accepted.map(describePolicyChange).join(', ')}`;
  await project.audit({ kind: 'trust', session: call.session, summary });
  await workspace.reopen(project);
}
