import { type CheckContext, type Finding, type GateDefinition, refuse } from '../../../src/engine/gate.ts';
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

/** Puts each operation that cannot be undone to the person, unless policy allows it. */
export async function checkOperations(context: CheckContext<DangerOptions>): Promise<Finding[]> {
  if (!context.effects.some(({ kind }) => kind === 'run')) return [];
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
