import type { Problem } from '../base/problem.ts';
import type { Finding, Module } from './api.ts';

export const defineModule = <Options = unknown>(module: Module<Options>): Module<Options> => module;

export const refuse = (problem: string, next: string, more?: Omit<Finding, keyof Problem>): Finding => ({
  problem,
  next,
  ...more,
});
