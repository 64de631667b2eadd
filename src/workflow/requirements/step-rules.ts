import type { WorkflowStep } from '../definition/workflow.ts';
import { approvalPatterns } from './approved-files.ts';
import { type ClassifiedFile, fileMatcher, pathMatcher } from './patterns.ts';
import type { ProjectInspector } from './project-inspector.ts';

/** What one step has to say about a file. */
export interface StepFileRules {
  step: WorkflowStep;
  /** The file is one of the step's artefacts. */
  produces(file: ClassifiedFile): boolean;
  /** Writing the file helps to meet the step, so refusing it would be a dead end. */
  needs(file: ClassifiedFile): boolean;
  allows(file: ClassifiedFile): boolean;
  /** The step's gate asks for the file. */
  gateRequires(file: ClassifiedFile): boolean;
}

/** Keeps a folder called `docs` from being read as the class. */
const asPath = (pattern: string): string => (/^\w+$/.test(pattern) ? `${pattern}/**` : pattern);

export async function fileRulesForStep(step: WorkflowStep, observer: ProjectInspector): Promise<StepFileRules> {
  const isArtefact = pathMatcher(await observer.resolvePatterns(step.completion?.require_files));
  const isAwaited = pathMatcher(await observer.resolvePatterns(step.gate?.require_files));
  const { require_changed = [], require_failing } = step.completion ?? {};
  const mustChange = fileMatcher(
    await observer.resolvePatterns([...require_changed, ...(require_failing ? ['test'] : [])]),
  );
  const isUpForApproval = fileMatcher(
    (await approvalPatterns(observer, step.completion?.require_approval)).map(asPath),
  );
  const isListed = fileMatcher(await observer.resolvePatterns(step.allow?.write));
  const needsSpec = step.gate?.require_spec || step.completion?.require_spec;
  const spec = needsSpec ? (await observer.spec()).document : undefined;
  const needs = (file: ClassifiedFile) =>
    isArtefact(file.path) || isAwaited(file.path) || mustChange(file) || isUpForApproval(file) || file.path === spec;
  const mayChange = (file: ClassifiedFile) => !step.allow || file.class === undefined || needs(file) || isListed(file);
  return {
    step,
    produces: ({ path }) => isArtefact(path),
    gateRequires: ({ path }) => isAwaited(path),
    needs,
    allows: (file) => mayChange(file) && (!file.touchesTests || mayChange({ path: file.path, class: 'test' })),
  };
}
