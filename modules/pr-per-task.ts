import { isKnown } from '../src/effects/program-call.ts';
import { defineGate, refuse } from '../src/engine/gate.ts';
import type { Project } from '../src/project/project.ts';
import { branchChangesBehaviour } from '../src/project/repo/behaviour/branch-behaviour.ts';
import type { Checkout } from '../src/project/repo/checkout.ts';
import { lightBranchStatus } from '../src/project/repo/light-branch.ts';
import { isCoveredByNoTest } from '../src/project/repo/no-test.ts';
import { branchTasks, tasksMentionedIn } from '../src/project/repo/tasks/branch-tasks.ts';
import { BadInput } from '../src/shared/errors.ts';
import { sample, shellJoin } from '../src/shared/text.ts';

interface Options {
  ticket_pattern: string;
}

async function checkTitle(checkout: Checkout, title: string | undefined, { ticket_pattern }: Options) {
  if (title && ticket_pattern && new RegExp(ticket_pattern).test(title)) return;
  const { path, tasks: all = [] } = (await branchTasks(checkout)) ?? {};
  const tasks = all.filter(({ hasExplicitId }) => hasExplicitId);
  const { name = '' } = await checkout.branch();
  const [likeliest] = [...tasksMentionedIn(name, tasks), ...tasks.filter(({ state }) => state !== 'done'), ...tasks];
  if (!likeliest || tasksMentionedIn(title ?? '', tasks).length) return;

  const ticket = ticket_pattern && ` or a ticket that matches /${ticket_pattern}/`;
  const ids = sample(tasks.map(({ id }) => id));
  const better = shellJoin('--title', `${likeliest.id} ${title || likeliest.title.slice(0, 70)}`.trim());
  const problem = `A pull request needs an explicit title that holds the id of a task in ${path} (${ids})${ticket}.`;
  return refuse(problem, `open it with \`${better}\`, or with the id of the task that this branch does.`);
}

/** `head` is the branch that the pull request is opened from. Of one that is not here, nothing is known. */
async function needsTask(project: Project, current: Checkout, head?: string): Promise<boolean> {
  const branch = head?.replace(/^.*:/, '');
  if (branch && !(await current.resolve(branch))) return true;
  const checkout = branch ? await current.withBranch(branch) : current;
  return (await branchChangesBehaviour(checkout)) && !(await isCoveredByNoTest(project, checkout));
}

export default defineGate<Options>({
  id: 'pr-per-task',
  description: "A pull request's title names its task. Light branches and changes with no behaviour are exempt.",
  on: ['PreToolUse'],
  keepsOrder: true,
  ci: false,
  probe: {
    description: 'a pull request that names no task',
    stage: 'committed',
    call: { bash: 'gh pr create --title "Some changes"' },
  },
  options: {
    ticket_pattern: {
      description: 'A regular expression. A title that matches it needs no task id.',
      type: 'string',
      default: '',
    },
  },
  async check({ effects, gitSteps, options, project }) {
    if (!effects.some(({ kind }) => kind === 'open-pr')) return;
    for (const { effect, checkout } of await gitSteps()) {
      if (effect.kind !== 'open-pr' || !isKnown(effect.title ?? '')) continue;
      if ((await lightBranchStatus(checkout)) === 'light') continue;
      const finding = await checkTitle(checkout, effect.title, options).catch((error) => {
        if (error instanceof BadInput) return refuse(error.message, 'fix the task list, then open the pull request.');
        if (!(error instanceof SyntaxError)) throw error;
        return refuse(`${error.message}.`, 'ask the person to fix `ticket_pattern` in the policy.');
      });
      if (finding && (await needsTask(project, checkout, effect.head))) return finding;
    }
  },
});
