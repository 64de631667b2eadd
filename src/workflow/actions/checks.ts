import { sample } from '../../shared/text.ts';
import { loadCheckableCode } from '../checks/checkable-code.ts';
import { Checks } from '../checks/checks.ts';
import { Proofs } from '../proof/proofs.ts';
import { isProofWaived } from '../requirements/unmet-proof.ts';
import type { StepAction, StepActionContext } from '../step-action.ts';

/** Proves the code on disk, unless it has a proof that holds, or needs none. */
export async function ensureProof({ project: opened, print, signal }: StepActionContext): Promise<void> {
  if (await isProofWaived(opened)) return;
  const proofs = new Proofs(await opened.workspace.reopen(opened));
  if ((await proofs.problems()).length) await proofs.prove({ signal, onProgress: (text) => print(`${text}\n`) });
}

/** Runs the checks and the proof that the step requires. Its completion requirements then read the recorded results. */
export const checksAction: StepAction = async (context) => {
  const { project, activeRun, print, signal } = context;
  const { completion, on_fail } = activeRun.currentStep;
  const { require_checks: verbs = [], require_failing, require_proof } = completion ?? {};
  const before = on_fail && (await loadCheckableCode(project)).version;
  const wanted = require_failing ? [...verbs, 'test' as const] : verbs;
  const results = await new Checks(project).verify(wanted, { onOutput: print, signal, reuse: true });
  // The fix for a failed check changes the code, which would void a proof.
  if (require_proof && !results.some(({ problem }) => problem)) await ensureProof(context);
  // Files that a generator or an auto-fixing linter wrote need a review too, and `on_fail` leads back to one.
  const rewritten = before ? (await loadCheckableCode(project)).version.pathsDifferingFrom(before) : [];
  if (!rewritten.length) return {};
  const problem = `The project's checks changed ${sample(rewritten)}, which no review has seen.`;
  return { problems: [{ problem, next: 'read that change, and leave it as it is if it is right' }] };
};
