import { shell } from './shell.ts';
import { tasks } from './tasks.ts';
import { workflow } from './workflow.ts';

/** Each creates a fuzz target, given a scratch folder. */
export const targets = { shell, tasks, workflow };

export type TargetName = keyof typeof targets;
