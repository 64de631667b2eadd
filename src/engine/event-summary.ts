import { sample } from '../shared/text.ts';
import type { HookEvent } from './event.ts';

/** The command or the paths. Never what a file holds, nor what a person typed. */
export function summarizeEvent({ name, tool }: HookEvent): string {
  if (!tool) return name;
  const targets = tool.actions.map((action) => {
    if ('command' in action) return action.command;
    return 'path' in action ? action.path : `${action.from} → ${action.to}`;
  });
  return `${name === 'PreToolUse' ? '' : `${name} `}${tool.name} ${sample(targets)}`.trim();
}
