import { isWithin } from '../base/files.ts';
import { type Problem, write } from '../base/problem.ts';
import { Checks } from '../checks/checks.ts';
import { placed } from '../specs/finding.ts';
import { lintSpec } from '../specs/lint.ts';
import { renderMatrix } from '../specs/render.ts';
import { traceSpec } from '../specs/trace.ts';
import type { Action, ActionContext } from '../workflow/action.ts';
import { isOn } from '../workflow/outputs.ts';
import { rememberStart } from '../workflow/step-start.ts';

const unwritten = (document: string): Problem[] => [
  { problem: 'The run has no spec.', next: write(document, 'EARS requirements and their acceptance criteria') },
];

/** The project's format check covers the spec too, and once a person has approved that, no agent may touch it. */
async function formatSpec({ project, running }: ActionContext, folder: string): Promise<void> {
  const checks = new Checks(project);
  if (!(await checks.commandsFor('fmt')).length) return;
  const changed = (await project.checkout?.changedFiles()) ?? [];
  const prose = changed.filter(({ path, deleted }) => !deleted && isWithin(`/${folder}`, `/${path}`));
  // Without its formatter installed, the project's own check says so later.
  for (const { path } of prose) await checks.format(path).catch(() => {});
  if (prose.length) await rememberStart(await project.workspace.reopen(project), running.current.id);
}

export const specLint: Action = async (context) => {
  const { project, running } = context;
  const { path, document, written } = await running.observer().spec();
  if (written) await formatSpec(context, path);
  if (written) return { problems: lintSpec(project, document).findings.map(placed) };
  return { problems: running.current.completion?.require_spec ? [] : unwritten(document) };
};

export const trace: Action = async ({ project, running, print }) => {
  const { document, written } = await running.observer().spec();
  if (!written) return { problems: unwritten(document) };
  const traced = await traceSpec(project, document, { trust: isOn(running.stored.state, ['trust']) });
  print(`${renderMatrix(traced)}\n`);
  // The step's own requirement would say the same of the tests' result.
  const isRequired = running.current.completion?.require_checks?.includes('test');
  return { problems: traced.gaps.filter((gap) => !(isRequired && gap === traced.unproven)) };
};
