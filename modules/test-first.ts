import { strutCallsIn } from '../src/effects/strut-commands.ts';
import type { ChangeSet, FileChange } from '../src/effects/timeline/changes.ts';
import { type CheckContext, defineGate, refuse } from '../src/engine/gate.ts';
import { generatedHeader, recordTypedHeaders } from '../src/project/repo/behaviour/generated-files.ts';
import { equalButForNewNames } from '../src/project/repo/behaviour/renames.ts';
import { isScript, isSupportingCode } from '../src/project/repo/behaviour/supporting-code.ts';
import { fitsLightSize, isRefactoringBranch } from '../src/project/repo/light-branch.ts';
import { isCoveredByNoTest } from '../src/project/repo/no-test.ts';
import { isTaskOfKind } from '../src/project/repo/tasks/task-kind.ts';
import { adviceToAddTest } from '../src/project/repo/test-path.ts';
import { explainMissingTest, hasNewTest } from '../src/project/repo/tests/new-test.ts';
import { run } from '../src/shared/problem.ts';
import { findBehaviourChange, onlyLogs, scratchHint } from './behaviour-change.ts';
import { changesSourceOnlyAfter } from './checked-in-line.ts';

/** The way through that may suit this change better than a new test. */
async function otherWay(context: CheckContext, { checkout }: Required<ChangeSet>, file: FileChange): Promise<string> {
  const [before, after] = [await file.before(), await file.after()];
  if (context.event.sender === 'ci' && generatedHeader(after))
    return '. If a program writes it, mark it `linguist-generated` in `.gitattributes`';
  if (after === undefined && before)
    return '. strut cannot tell what this command would write, so make a change of comments or types alone with the edit tool';
  if (await onlyLogs(context.event, checkout, file)) return '. If the lines that log were for debugging, take them out';
  if (before && after && before !== after && equalButForNewNames([{ path: file.path, before, after }])(before, after))
    return '. If this only renames something, a branch named `refactor/…` needs only a passing test run';
  if (!(await fitsLightSize(checkout))) return '';
  return '. If no test can show it, `strut no-test --reason WHY` asks the person';
}

/** A new script stays in the list, as it is more often left over from debugging than meant for the project. */
async function withoutSupportingCode(files: FileChange[]): Promise<FileChange[]> {
  const isExempt = async ({ path, before }: FileChange) =>
    isSupportingCode(path) && (!isScript(path) || (await before()) !== '');
  const exempt = await Promise.all(files.map(isExempt));
  return files.filter((_, at) => !exempt[at]);
}

/** In such a task no new test would let the change through, so advice to write one would lead nowhere. */
async function isRefusedForItsTask({ earlierFindings = [], workflow }: CheckContext): Promise<boolean> {
  const isRefused = earlierFindings.some(({ gate, mode, ask }) => gate === 'workflow-gate' && mode === 'block' && !ask);
  const task = isRefused ? (await workflow())?.task : undefined;
  return isTaskOfKind(task, 'docs') || isTaskOfKind(task, 'tests');
}

async function checkChanges(context: CheckContext<{ require: string }>, changes: Required<ChangeSet>) {
  const { event, checks, options, project } = context;
  const { checkout } = changes;
  const files = changes.files.filter(({ action }) => action === 'write');
  if (!files.length) return;
  const hasTest = await hasNewTest(checkout);
  if (hasTest && options.require === 'written') return;
  const { branch } = await checkout.head();
  if (hasTest && (await checks.wasSeenOnBranch(branch, 'red'))) return;
  // In CI the pipeline's own test job stands for the passing run.
  const isRefactoring = isRefactoringBranch(branch);
  if (isRefactoring && (event.sender === 'ci' || (await checks.wasSeenOnBranch(branch, 'green')))) return;
  const file = await findBehaviourChange(event, { ...changes, files: await withoutSupportingCode(files) });
  if (!file || (await isCoveredByNoTest(project, checkout))) return;

  const { path } = file;
  if (
    isRefactoring &&
    ['passed', 'fails-on-base', 'stale', 'never-run'].includes((await checks.status('test')).state)
  ) {
    const verifies = strutCallsIn(context.effects, 'verify').filter(
      ({ run, operands }) => !run.argv.includes('--list') && operands.includes('test'),
    );
    if (changesSourceOnlyAfter(context, verifies)) return;
    const problem = `${path} has to wait until the tests have passed once on this branch. A new test counts too.`;
    return refuse(problem, run('strut', 'verify', 'test'));
  }
  if (await isRefusedForItsTask(context)) return;
  if (!hasTest) {
    const problem = `No test has been added on this branch, so ${path} has to wait. ${await explainMissingTest(checkout)}`;
    const next = await adviceToAddTest(checkout, path, 'a test that fails without this change');
    return refuse(
      problem + (await scratchHint(context, changes, file)),
      next + (await otherWay(context, changes, file)),
      { places: [{ path }] },
    );
  }
  const notRed = await checks.missingRedRun();
  if (notRed) return refuse(`${path} has to wait for a failing test. ${notRed.problem}`, notRed.next);
}

export default defineGate<{ require: 'written' | 'red' }>({
  id: 'test-first',
  description: 'Behaviour changes only after the branch has added a test case that is not skipped, or added to one.',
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
  async check(context) {
    for (const changes of await context.changesTo('source')) {
      const found = await checkChanges(context, changes);
      if (found) return found;
    }
  },
  async after({ changesTo, verdict }) {
    if (verdict.decision === 'deny') return;
    for (const { via, checkout } of await changesTo('source')) if (via === 'edit') await recordTypedHeaders(checkout);
  },
});
