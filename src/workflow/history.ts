// What happened in a run. The engine writes each event to the audit log, where it outlives the run's own file.
import type { Project } from '../project/project.ts';
import type { AuditRecord } from '../project/store/audit-record.ts';
import type { ApprovalDecision, StepReopening } from './machine/state.ts';

/** The `detail` of an audit entry of kind `workflow`. These keys are stored, so none may be renamed. */
export interface RunEvent {
  move: 'start' | 'adopt' | 'refuse' | 'complete' | 'sent back' | 'halted' | 'approve' | 'reject' | 'back' | 'reset';
  /** Absent if the run that was reset could not be read. */
  workflow?: string;
  /** The step that was current, except for `back`, which reopens `step` and leaves `from`. */
  step?: string;
  from?: string;
  task?: string;
  /** For `start`: the workflow's file, and the change that was asked for. `adopt` has only `branch`. */
  file?: string;
  change?: string;
  branch?: string;
  /** For `refuse`: what the step still lacked. */
  unmet?: string[];
  /** When a step ends: the step that follows, if any, and what its actions returned. */
  next?: string;
  result?: string;
  /** For `approve` and `reject`: the files that the person saw, and their note or reason. */
  files?: ApprovalDecision['files'];
  remark?: string;
  /** For `approve`: the `--set` arguments, and the halt that it cleared. */
  set?: string[];
  lifted?: string;
  /** For `reject`: the step that it reopened. */
  to?: string;
  /** For `back`. */
  by?: StepReopening['by'];
  reason?: string;
}

export type LoggedRunEvent = RunEvent & { project?: string; time: number; description: string };

/** `description` finishes a sentence that starts with the workflow's name. */
export const recordRunEvent = (project: Project, description: string, event: RunEvent): Promise<void> =>
  project.audit({
    kind: 'workflow',
    summary: `${event.workflow ?? 'An unreadable run'} ${description}`,
    detail: { ...event },
  });

/** Reads an event back from the log. Only text fields are kept, so that a malformed entry cannot break a reader. */
export function readRunEvent({ project, time, summary, detail }: AuditRecord): LoggedRunEvent {
  const fields = Object.entries(detail ?? {}).filter(([, value]) => typeof value === 'string');
  const event = Object.fromEntries(fields) as unknown as RunEvent;
  return { ...event, project, time: Date.parse(time), description: summary.replace(`${event.workflow} `, '') };
}
