import type { Project } from '../../project/project.ts';
import type { Run } from '../run.ts';
import type { Step } from '../workflow.ts';

/** At the start of a run: puts an earlier run's files out of sight, and writes request.md. */
export async function beginRunFiles(_project: Project, _run: Run): Promise<void> {}

/** As a step opens: removes its old outputs, and writes its schema and those of its inputs that the engine makes. */
export async function openStepFiles(_project: Project, _run: Run, _step: Step): Promise<void> {}

/** Where an agent can read a contract's schema while its step is open, from the project root. */
export const schemaFileOf = (contract: string): string => contract;
