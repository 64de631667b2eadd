import { expect } from 'vitest';
import { workflow } from '../../support/running-workflow.ts';
import type { Scene } from '../../support/scene.ts';

/** Runs a `strut-workflow` command that must be refused, and gives the reason. */
export const refusal = async (s: Scene, ...args: string[]) => {
  const { code, stderr } = await workflow(s, ...args);
  expect(code, stderr).toBe(1);
  return stderr;
};
