import { strutCallsIn } from '../src/effects/strut-commands.ts';
import type { CheckContext, Finding } from '../src/engine/gate.ts';
import { defineGate, refuse } from '../src/engine/gate.ts';
import { run } from '../src/shared/problem.ts';
import { sample } from '../src/shared/text.ts';
import type { ClaimConflict } from '../src/workflow/claims/session-claims.ts';
import type { TaskBoard } from '../src/workflow/claims/task-board.ts';
import { changesSourceOnlyAfter } from './checked-in-line.ts';

const TITLE_LENGTH = 200;

function refusalFor(conflict: ClaimConflict): Finding {
  const { task, namedByBranch } = conflict;
  if ('leaseEnded' in conflict)
    return refuse(`Your lease on ${task} has run out.`, run('strut', 'tasks', 'claim', task));
  const next = run('strut', 'tasks', 'next');
  if (namedByBranch) {
    const elsewhere = `${next}, and work on that task in a branch of its own: \`strut branch NAME --worktree\``;
    return refuse(`This branch is for ${task}, which ${conflict.holder} holds.`, elsewhere);
  }
  const problem = `Your claim on ${task} ended, and ${conflict.holder} holds it now.`;
  return refuse(problem, `${next}, or \`strut tasks release\` if your work is on no task`);
}

async function heldTask(context: CheckContext): Promise<Finding | undefined> {
  const { changesTo, claims, effects } = context;
  for (const { checkout } of await changesTo('source')) {
    const conflict = await claims.findConflict(checkout);
    if (!conflict) continue;
    // A claim fails while another session holds the task.
    const claiming = strutCallsIn(effects, 'tasks claim').filter(({ operands }) => `${operands}` === conflict.task);
    // A branch that is named after the task stays that task's, whatever the session claims.
    const leaving = conflict.namedByBranch
      ? []
      : ['next', 'release'].flatMap((it) => strutCallsIn(effects, `tasks ${it}`));
    if (!changesSourceOnlyAfter(context, [...claiming, ...leaving])) return refusalFor(conflict);
  }
}

async function sharedCheckout({ gitSteps, allEffects, claims }: CheckContext): Promise<Finding | undefined> {
  for (const { effect, checkout } of await gitSteps()) {
    // A switch that is not in the call itself is another gate's advice, which already allows for other sessions.
    if (effect.kind !== 'switch' || !allEffects.includes(effect) || effect.branch === (await checkout.head()).branch)
      continue;
    const editor = await claims.otherEditingSession();
    if (!editor) return;
    const isWorkBranch = effect.branch && !(await checkout.isProtected(effect.branch));
    const next = isWorkBranch
      ? run('strut', 'branch', effect.branch as string, '--worktree')
      : run('git', 'worktree', 'add', '--detach', '.claude/worktrees/aside', effect.branch ?? effect.start ?? 'HEAD');
    const problem = `Switching would change the files under ${editor}, which is editing this checkout.`;
    return refuse(problem, `${next}, and work there`);
  }
}

function briefing({ list, tasks }: TaskBoard): string {
  const own = tasks.filter(({ mine }) => mine).map(({ task, title }) => `${task} "${title.slice(0, TITLE_LENGTH)}"`);
  const others = tasks.filter(({ state, mine }) => state === 'held' && !mine).map(({ task }) => task);
  if (tasks.every(({ state }) => state === 'done')) return '';
  return [
    own.length
      ? `Your task is ${sample(own)}, from ${list}, unless the person asks for something else. \`strut tasks done\` ticks it, and \`strut tasks claim ID\` takes another.`
      : `No task in ${list} is free. \`strut tasks status\` shows why.`,
    ...(others.length ? [`Other sessions hold ${sample(others, 20)}: leave those to them.`] : []),
  ].join('\n');
}

export default defineGate({
  id: 'task-claim',
  description: 'No two sessions work on one task, and none switches branch while another is editing.',
  on: ['SessionStart', 'PreToolUse'],
  ci: false,
  probe: {
    description: "source for another session's task",
    stage: 'verified',
    setUp: 'git switch -q -c feature/T001-cart; strut tasks claim T001 --session another',
    call: { write: 'src/cart.js' },
  },
  async check(context) {
    if (context.event.name === 'PreToolUse') return (await sharedCheckout(context)) ?? heldTask(context);
  },
  async after({ event, verdict, effects, changes, claims, workflow, tell, later }) {
    if (event.name === 'SessionStart') {
      // A run with `for_each` tells each agent its task.
      if ((await workflow())?.stored.workflow.steps.some(({ each }) => each)) return;
      const board = await claims.claimOnStart(event.startSource === 'startup');
      if (board) tell(briefing(board));
    } else if (verdict.decision !== 'deny') {
      await later(async () => {
        const last = (await changes()).findLast(({ files }) => files.some((file) => file.class));
        if (last?.checkout) await claims.recordWrite((await last.checkout.head()).branch);
        else if (effects.some(({ kind }) => kind === 'switch')) await claims.assertReadable();
      });
    }
  },
});
