import { type CheckContext, type Finding, type GateDefinition, refuse } from '../../../src/engine/gate.ts';
import { isReadOnlyProgram } from '../../../src/engine/read-only-programs.ts';
import { OPERATIONS } from './table.ts';

export interface DangerOptions {
  allow: string[];
}

export const DANGER_OPTIONS: GateDefinition<DangerOptions>['options'] = {
  allow: {
    description: 'Operations that need no question, by id.',
    type: 'array',
    items: { type: 'string', enum: OPERATIONS.map(({ id }) => id) },
    default: [],
  },
};

/** A line that only reads need not load the matcher, unless it may redirect to a disk. */
const mayOperate = ({ event, effects }: CheckContext): boolean =>
  effects.some((effect) => effect.kind === 'run' && !isReadOnlyProgram(effect)) ||
  (event.tool?.actions ?? []).some((action) => action.type === 'shell' && /\/dev\/(?!null)/.test(action.command));

/** Puts each operation that cannot be undone to the person, unless policy allows it. */
export async function checkOperations(context: CheckContext<DangerOptions>): Promise<Finding[]> {
  if (!mayOperate(context)) return [];
  const found = await (await import('./find-operations.ts')).findOperations(context);
  return found
    .filter(({ id }) => !context.options.allow.includes(id))
    .map(({ id, harm, saferWay }) =>
      refuse(
        `This ${harm}. That cannot be undone (operation ${id}).`,
        `the person allows this call. If not, ${saferWay}`,
        {
          ask: true,
        },
      ),
    );
}
