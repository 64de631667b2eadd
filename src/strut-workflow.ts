import { main } from './cli/main.ts';
import { addWorkflowCommands } from './cli/workflow.ts';

void main('strut-workflow', 'Runs a YAML workflow, one step at a time.', addWorkflowCommands);
