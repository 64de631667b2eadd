import { defineGate, type GateContext, refuse } from '../src/engine/gate.ts';
import { recordPushReminder, wasRemindedToPush } from '../src/project/repo/push-reminders.ts';
import { run } from '../src/shared/problem.ts';

const ID = 'remote-tracking';

/** The first branch without an upstream on which the call changes source, unless a warning of it would be needless. */
async function untrackedBranch({ changesTo, event, project, workflow }: GateContext) {
  const blocks = project.policy.gates[ID]?.mode === 'block';
  // The post-check could not record its warning, and so would repeat it.
  if (event.unseen && !blocks) return;
  for (const { via, checkout } of await changesTo('source')) {
    if (via === 'commit') continue;
    const { name, isProtected, remote, tracks } = await checkout.branch();
    if (!name || isProtected || !remote || tracks) continue;
    if (!blocks && (wasRemindedToPush(checkout.worktree, name) || !(await checkout.hasBranch(name)))) continue;
    // A workflow says for itself when to push, and may forbid it until then.
    if (!(await workflow())) return { name, remote, worktree: checkout.worktree };
  }
}

export default defineGate({
  id: ID,
  description: 'Source changes on a branch that has been pushed. A warning comes once for each branch.',
  on: ['PreToolUse'],
  keepsOrder: true,
  mode: 'warn',
  ci: false,
  probe: { description: 'source on a branch with no upstream', stage: 'new branch', call: { write: 'src/cart.js' } },
  async check(context) {
    const { name, remote } = (await untrackedBranch(context)) ?? {};
    if (!name || !remote) return;
    return refuse(`Branch ${name} does not track ${remote}/${name}.`, run('git', 'push', '-u', remote, name));
  },
  async after(context) {
    const warned = context.verdict.findings.some(({ gate, mode }) => gate === ID && mode === 'warn');
    const branch = warned && (await untrackedBranch(context));
    if (branch) recordPushReminder(branch.worktree, branch.name);
  },
});
