// The rules that an install adds to the person's `permissions.allow`.
import { PIPELINE_DIR } from '../../workflow/outputs.ts';

/** Not `start` or `complete`, which run checks and git's hooks, or `include`, which takes the person's files. */
const WORKFLOW_COMMANDS = ['list', 'status', 'next', 'graph', 'validate', 'back', 'halt', 'exclude'];

/**
 * None of these starts a check, a formatter or a git hook, whatever its arguments, and none is human-only.
 * `branch` is left out because git runs `post-checkout`, `restore` and `undo` because they overwrite the project's files, and
 * `explain` because it can show any file, whatever the person's rules for reading say.
 */
const WITH_ANY_ARGUMENTS = [
  ...['status', 'log', 'stats', 'tasks', 'spec', 'module list'].map((command) => `strut ${command}`),
  ...WORKFLOW_COMMANDS.flatMap((command) => [`strut-workflow ${command}`, `strut workflow ${command}`]),
];

export const PERMISSION_RULES: readonly string[] = [
  ...WITH_ANY_ARGUMENTS.map((command) => `Bash(${command} *)`),
  'Bash(strut verify --list)',
  // The files that agents hand each other, in any project. An Edit rule covers the Write tool too.
  `Edit(//**/${PIPELINE_DIR}/*.json)`,
];
