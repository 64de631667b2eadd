import type { CheckContext, Finding } from '../src/engine/gate.ts';
import { defineGate, refuse } from '../src/engine/gate.ts';
import type { Checkout } from '../src/project/repo/checkout.ts';
import { changesDocs } from '../src/project/repo/docs-change.ts';
import { isRefactoringBranch } from '../src/project/repo/light-branch.ts';
import { write } from '../src/shared/problem.ts';
import { findBehaviourChange } from './behaviour-change.ts';
import { TurnActivity } from './stop-gate/turn-activity.ts';

async function unlessDocumented(checkout: Checkout, problem: string, where = ''): Promise<Finding | undefined> {
  if (isRefactoringBranch((await checkout.head()).branch) || (await changesDocs(checkout))) return;
  const page = (await checkout.read('CHANGELOG.md')) === undefined ? 'README.md' : 'CHANGELOG.md';
  return refuse(problem, write(where + page, 'what users need to know of it, or another page'));
}

/** A workflow says for itself when docs are due, and its current step may forbid them. */
async function atStop({ project: here, event }: CheckContext): Promise<Finding | undefined> {
  const activities = await new TurnActivity(here.workspace, event.session).byProject();
  for (const { project, changedSource, reasonToCheck, workflow } of activities) {
    const { checkout, policy, root } = project;
    if (!changedSource || !checkout || policy.gates.docs?.mode === 'off' || (await workflow())) continue;
    const problem = 'Source changed in this turn, and no docs have changed on the branch.';
    const found = await unlessDocumented(checkout, problem, project === here ? '' : `${root}/`);
    if (found && (await reasonToCheck())?.isSource)
      return { ...found, next: `${found.next}, or tell the person why none is needed` };
  }
}

export default defineGate({
  id: 'docs',
  description: 'A branch that changes source changes the docs too.',
  on: ['PreToolUse', 'Stop'],
  keepsOrder: true,
  mode: 'warn',
  ci: 'net change',
  probe: {
    description: 'a commit of source with no docs',
    stage: 'source written',
    call: { bash: 'git add --all && git commit -q -m Work' },
    fix: { 'README.md': '# Shop\n\n`total` adds up a cart.\n' },
  },
  async check(context) {
    const { stop } = context.event;
    if (stop) return stop.again ? undefined : atStop(context);
    for (const changes of await context.changesTo('source')) {
      if (changes.via !== 'commit') continue;
      const found = await unlessDocumented(
        changes.checkout,
        'This commits source, and no docs have changed on the branch.',
      );
      const file = found && (await findBehaviourChange(context.event, changes));
      if (file) return { ...found, places: [{ path: file.path }] };
    }
  },
});
