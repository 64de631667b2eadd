import { defineGate, refuse } from '../src/engine/gate.ts';
import { isCoveredByNoTest } from '../src/project/repo/no-test.ts';
import { testPathFor } from '../src/project/repo/test-path.ts';
import { explainMissingTest, hasNewTest } from '../src/project/repo/tests/new-test.ts';
import { run, write } from '../src/shared/problem.ts';

export default defineGate<{ require: 'written' | 'red' }>({
  id: 'test-first',
  description: 'Source is written only after the branch has added a test case that is not skipped, or added to one.',
  on: ['PreToolUse'],
  keepsOrder: true,
  ci: 'net change',
  // A red run is recorded only on the author's machine.
  ciOptions: { require: 'written' },
  probe: { description: 'source before a test', stage: 'new branch', call: { write: 'src/cart.js' } },
  options: {
    require: {
      description: 'With `red`, strut must also have seen the tests fail on the branch.',
      enum: ['written', 'red'],
      default: 'written',
    },
  },
  async check({ event, changesTo, checks, options, project }) {
    for (const { checkout, files } of await changesTo('source')) {
      const path = files.find(({ action }) => action === 'write')?.path;
      if (!path) continue;
      const hasTest = await hasNewTest(checkout);
      if (hasTest && options.require === 'written') continue;
      if (await isCoveredByNoTest(project, checkout)) continue;

      const { branch } = await checkout.head();
      if (hasTest && (await checks.wasSeenOnBranch(branch, 'red'))) continue;
      if (branch?.toLowerCase().startsWith('refactor/')) {
        // In CI the pipeline's own test job stands for that run.
        if (event.sender === 'ci' || (await checks.wasSeenOnBranch(branch, 'green'))) continue;
        if (['passed', 'fails-on-base', 'stale', 'never-run'].includes((await checks.status('test')).state)) {
          const problem = `${path} has to wait until the tests have passed once on this branch. A new test counts too.`;
          return refuse(problem, run('strut', 'verify', 'test'));
        }
      }
      if (!hasTest) {
        const problem = `No test has been added on this branch, so ${path} has to wait. ${await explainMissingTest(checkout)}`;
        const next = write(await testPathFor(checkout, path), 'a test that fails without this change');
        return refuse(problem, next, { places: [{ path }] });
      }
      const notRed = await checks.missingRedRun();
      if (notRed) return refuse(`${path} has to wait for a failing test. ${notRed.problem}`, notRed.next);
    }
  },
});
