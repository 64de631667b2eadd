import { main } from '../commands/cli/main.ts';
import { addWorkflowSubcommands } from '../commands/cli/workflow.ts';

void main('strut-workflow', 'Runs a YAML workflow, one step at a time.', addWorkflowSubcommands);
