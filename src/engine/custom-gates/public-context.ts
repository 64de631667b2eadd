// The part of what the built-in gates see that other modules are promised, as plain data and functions.

import type { ChangeSet } from '../../effects/timeline/changes.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import type { AfterContext, CheckContext } from '../gate.ts';
import type * as Public from './api/types.ts';

const checkoutView = (checkout: Checkout): Public.Checkout => ({
  async branch() {
    const { name, isProtected } = await checkout.branch();
    return { name, isProtected };
  },
  read: (path) => checkout.read(path),
});

const filesView = ({ files }: ChangeSet): Public.FileChange[] =>
  files.map(({ path, action, class: kind, resolvesConflict, before, after }) => {
    return { path, action, class: kind, resolvesConflict, before, after };
  });

export function toPublicContext(context: CheckContext, options: unknown): Public.Context {
  const { event, project, effects } = context;
  const { name, cwd, session, agent, tool, unseen, prompt, stop } = event;
  return {
    event: { name, cwd, session, agent, tool: tool && { name: tool.name }, unseen, prompt, stop },
    options,
    project: { root: project.root, checkout: project.checkout && checkoutView(project.checkout) },
    effects,
    changes: async () =>
      (await context.changes()).map((set) => {
        return { via: set.via, checkout: set.checkout && checkoutView(set.checkout), files: filesView(set) };
      }),
    changesTo: async (...classes) =>
      (await context.changesTo(...classes)).map((set) => {
        return { via: set.via, checkout: checkoutView(set.checkout), files: filesView(set) };
      }),
    async workflow() {
      const run = await context.workflow();
      return run && { name: run.name, step: { id: run.step.id } };
    },
  };
}

export const toPublicAfterContext = (outcome: AfterContext, options: unknown): Public.Outcome => ({
  ...toPublicContext(outcome, options),
  verdict: {
    decision: outcome.verdict.decision,
    findings: outcome.verdict.findings.map(({ gate, problem, next, ask }) => ({ gate, problem, next, ask })),
  },
  tell: (text) => outcome.tell(String(text)),
});
