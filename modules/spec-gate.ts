import { defineGate, refuse } from '../src/engine/gate.ts';
import { lightBranchStatus } from '../src/project/repo/light-branch.ts';
import { isCoveredByNoTest } from '../src/project/repo/no-test.ts';
import { branchSpec, specFinder } from '../src/project/repo/specs/spec-finder.ts';
import { write } from '../src/shared/problem.ts';
import { findBehaviourChange, scratchHint } from './behaviour-change.ts';

export default defineGate({
  id: 'spec-gate',
  description: 'Behaviour changes only once the branch has a written spec. Light branches are exempt.',
  on: ['PreToolUse'],
  keepsOrder: true,
  ci: 'net change',
  probe: { description: 'source before a spec', stage: 'new branch', call: { write: 'src/cart.js' } },
  async check(context) {
    const { event, changesTo, project } = context;
    for (const changes of await changesTo('source')) {
      const { checkout } = changes;
      if (await branchSpec(checkout)) continue;
      const lightness = await lightBranchStatus(checkout);
      const file = lightness !== 'light' && (await findBehaviourChange(event, changes));
      if (!file || (await isCoveredByNoTest(project, checkout))) continue;

      const { name = 'HEAD' } = await checkout.branch();
      const { document } = await specFinder(checkout).findOrDefault();
      const outgrown = `would change more than ${project.policy.branches.light_lines} source lines, so it needs a spec`;
      const state = (await checkout.read(document))
        ? `${document} holds only headings and template.`
        : '`strut spec new` starts one from a template, and `strut spec use NAME` picks an existing one.';
      return refuse(
        `Branch ${name} ${lightness === 'outgrown' ? outgrown : 'has no spec'}: ${state}${await scratchHint(context, changes, file)}`,
        write(document, 'the requirements and acceptance criteria'),
        { places: [{ path: file.path }] },
      );
    }
  },
});
