import type { Problem } from '../shared/problem.ts';
import type { Finding, GateDefinition } from './api.ts';

export const defineGate = <Options = unknown>(module: GateDefinition<Options>): GateDefinition<Options> => module;

export const refuse = (problem: string, next: string, more?: Omit<Finding, keyof Problem>): Finding => ({
  problem,
  next,
  ...more,
});
