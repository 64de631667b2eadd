import type { WorkflowStep } from '../definition/workflow.ts';
import type { WorkflowState } from '../machine/state.ts';
import type { ProjectInspector } from './project-inspector.ts';

export interface RequirementContext {
  inspector: ProjectInspector;
  step: WorkflowStep;
  /** `gate` is checked before the step starts, and `completion` before it ends. */
  phase: 'gate' | 'completion';
  state: WorkflowState;
}
