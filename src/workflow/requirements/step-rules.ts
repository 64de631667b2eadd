import type { WorkflowStep } from '../definition/workflow.ts';
import { approvalPatterns } from './approved-files.ts';
import { type ClassifiedFile, fileMatcher, isNegatedPattern, pathMatcher } from './patterns.ts';
import type { ProjectInspector } from './project-inspector.ts';

/** How one step's definition applies to a file. */
export interface StepFileRules {
  step: WorkflowStep;
  writesTests: boolean;
  writesSource: boolean;
  /** The step's completion requires the file. */
  produces(file: ClassifiedFile): boolean;
  /** The step cannot be completed without writing such a file, so the write must be allowed. */
  needs(file: ClassifiedFile): boolean;
  allows(file: ClassifiedFile): boolean;
  /** The step's gate asks for the file. */
  gateRequires(file: ClassifiedFile): boolean;
}

/** Keeps a folder called `docs` from being read as the class. */
const asPath = (pattern: string): string => (/^\w+$/.test(pattern) ? `${pattern}/**` : pattern);

/** `allow.write` may name the tests or the source by their folder, and not by their class. */
const USUAL_FOLDERS = { test: /^(tests|__tests__)\/?$/, source: /^(src|lib|app)(\/(\*\*)?)?$/ };

export async function fileRulesForStep(step: WorkflowStep, inspector: ProjectInspector): Promise<StepFileRules> {
  const { require_files, require_changed = [], require_failing, require_approval } = step.completion ?? {};
  const resolve = (patterns?: string[]) => inspector.resolvePatterns(patterns);
  const isOutput = pathMatcher(await resolve(require_files));
  const isInput = pathMatcher(await resolve(step.gate?.require_files));
  const mustChange = fileMatcher(await resolve([...require_changed, ...(require_failing ? ['test'] : [])]));
  const needsApproval = fileMatcher((await approvalPatterns(inspector, require_approval)).map(asPath));
  const isListed = fileMatcher(await resolve(step.allow?.write));
  const needsSpec = step.gate?.require_spec || step.completion?.require_spec;
  const spec = needsSpec ? (await inspector.spec()).document : undefined;
  const needs = (file: ClassifiedFile) =>
    isOutput(file.path) || isInput(file.path) || mustChange(file) || needsApproval(file) || file.path === spec;
  const mayChange = (file: ClassifiedFile) => !step.allow || file.class === undefined || needs(file) || isListed(file);
  const writes = (kind: 'test' | 'source', { allow }: WorkflowStep) =>
    !allow ||
    fileMatcher(allow.write)({ path: '.', class: kind }) ||
    allow.write.some(
      (pattern) =>
        USUAL_FOLDERS[kind].test(pattern) ||
        (!isNegatedPattern(pattern) && inspector.project.classOf(pattern) === kind),
    );
  const writesTests = writes('test', step) || mustChange({ path: '.', class: 'test' });
  const writesSource = writes('source', step) || mustChange({ path: '.', class: 'source' });
  const { steps } = inspector.run.workflow;
  // A step that only sets the project up, before any test or code is written, may still choose the test command.
  const freezesTests =
    !writesTests && (writesSource || steps.slice(0, steps.indexOf(step)).some((earlier) => writes('test', earlier)));
  function allows(file: ClassifiedFile): boolean {
    if (file.touchesTestConfig && freezesTests) return isOutput(file.path);
    // A setup file or a script that runs the tests belongs with them, although it is source by its name.
    if (file.touchesTestConfig && file.class === 'source' && writesTests) return true;
    return mayChange(file) && (!file.touchesTests || mayChange({ path: file.path, class: 'test' }));
  }
  return {
    step,
    writesTests,
    writesSource,
    produces: ({ path }) => isOutput(path),
    gateRequires: ({ path }) => isInput(path),
    needs,
    allows,
  };
}
