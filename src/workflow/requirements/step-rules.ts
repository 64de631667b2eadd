import type { Step } from '../definition/workflow.ts';
import { approvalPatterns } from './approved-files.ts';
import type { Observer } from './observer.ts';
import { type ClassedFile, fileMatcher, pathMatcher } from './patterns.ts';

/** What one step has to say about a file. */
export interface StepRules {
  step: Step;
  /** The file is one of the step's artefacts. */
  produces(file: ClassedFile): boolean;
  /** Writing the file helps to meet the step, so refusing it would be a dead end. */
  needs(file: ClassedFile): boolean;
  allows(file: ClassedFile): boolean;
  /** The step's gate asks for the file. */
  awaits(file: ClassedFile): boolean;
}

/** Keeps a folder called `docs` from being read as the class. */
const asPath = (pattern: string): string => (/^\w+$/.test(pattern) ? `${pattern}/**` : pattern);

export async function rulesOf(step: Step, observer: Observer): Promise<StepRules> {
  const isArtefact = pathMatcher(await observer.resolve(step.completion?.require_files));
  const isAwaited = pathMatcher(await observer.resolve(step.gate?.require_files));
  const { require_changed = [], require_failing } = step.completion ?? {};
  const mustChange = fileMatcher(await observer.resolve([...require_changed, ...(require_failing ? ['test'] : [])]));
  const isUpForApproval = fileMatcher(
    (await approvalPatterns(observer, step.completion?.require_approval)).map(asPath),
  );
  const isListed = fileMatcher(await observer.resolve(step.allow?.write));
  const needsSpec = step.gate?.require_spec || step.completion?.require_spec;
  const spec = needsSpec ? (await observer.spec()).document : undefined;
  const needs = (file: ClassedFile) =>
    isArtefact(file.path) || isAwaited(file.path) || mustChange(file) || isUpForApproval(file) || file.path === spec;
  const mayChange = (file: ClassedFile) => !step.allow || file.class === undefined || needs(file) || isListed(file);
  return {
    step,
    produces: ({ path }) => isArtefact(path),
    awaits: ({ path }) => isAwaited(path),
    needs,
    allows: (file) => mayChange(file) && (!file.touchesTests || mayChange({ path: file.path, class: 'test' })),
  };
}
