// What happens once a real event has its verdict: notices, then each gate's `after`.

import { explainStoreError, LockHeld } from '../project/store/store-errors.ts';
import { NeedsCallerProcess } from '../shared/caller.ts';
import { fleetBucketName } from '../workflow/claims/fleet/bucket-name.ts';
import { untrustedModulesNotice } from './custom-gates/untrusted-notice.ts';
import type { DispatchResult } from './dispatch.ts';
import type { HookEvent } from './event.ts';
import type { DryRun } from './gate.ts';
import { selectedConfig } from './gate-config.ts';
import { trackPendingPolicy } from './pending-policy.ts';
import { selectGates } from './run-gates.ts';

/** Takes work that may be done after the reply. The work resolves to notices for the person. */
export type DeferWork = (work: () => Promise<string[]>) => void;

/** Resolves to the notices for the person, which include whatever went wrong. */
export async function runAfterHooks(
  event: HookEvent,
  result: DispatchResult,
  dryRun: DryRun,
  defer?: DeferWork,
): Promise<string[]> {
  const { verdict, projects } = result;
  // S3 claims need the caller's environment, so with a fleet these hooks cannot run after the reply.
  const mayDefer =
    event.name === 'PreToolUse' &&
    verdict.decision === 'pass' &&
    !projects.some(({ context }) => fleetBucketName(context.project));

  const notices = projects.flatMap(({ context, gates }) => untrustedModulesNotice(context, gates) ?? []);
  for (const { context } of projects) {
    const failed = (error: unknown) => [explainStoreError(error, context.project.store.dir)];
    notices.push(...(await trackPendingPolicy(context).catch(failed)));
  }
  verdict.notes.push(...notices.filter((notice) => !verdict.notes.includes(notice)));
  // Before a tool call, a module's error is already in the refusal.
  const moduleErrors = event.name === 'PreToolUse' ? [] : (verdict.moduleErrors ?? []);
  return [...notices, ...moduleErrors, ...(await runGatesAfter(result, dryRun, mayDefer ? defer : undefined))];
}

async function runGatesAfter(
  { verdict, projects }: DispatchResult,
  dryRun: DryRun,
  defer?: DeferWork,
): Promise<string[]> {
  const notices: string[] = [];
  for (const { context, gates } of projects) {
    const { project, event } = context;
    for (const gate of selectGates(gates, context).filter((it) => it.after)) {
      const explain = (error: unknown): string[] => {
        if (error instanceof NeedsCallerProcess) throw error;
        // A later event will do what a held lock prevented. Only a person's prompt, which may resume a run, is not repeated.
        if (error instanceof LockHeld && !event.prompt?.fromPerson) return [];
        return [`[${gate.id}] ${explainStoreError(error, project.store.dir)}`];
      };
      try {
        const config = await selectedConfig(gate, project);
        if (!config) continue;
        await gate.after?.({
          ...context,
          options: config.options,
          verdict,
          dryRun,
          tell: (text) => void (text && verdict.notes.push(text)),
          notify: (text) => void notices.push(`[${gate.id}] ${text}`),
          audit: (entry) => project.audit({ session: event.session, ...entry }),
          later: async (work) => (defer ? defer(() => work().then(() => [], explain)) : work()),
        });
      } catch (error) {
        notices.push(...explain(error));
      }
    }
  }
  return notices;
}
