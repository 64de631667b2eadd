import type { CheckContext, Finding, GateDefinition } from '../../../src/engine/gate.ts';

export interface DangerOptions {
  allow: string[];
}

export const DANGER_OPTIONS: GateDefinition<DangerOptions>['options'] = {
  allow: {
    description: 'Operations that need no question, by id.',
    type: 'array',
    items: { type: 'string' },
    default: [],
  },
};

export const checkOperations = async (_: CheckContext<DangerOptions>): Promise<Finding[]> => [];
