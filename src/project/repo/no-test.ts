import type { Project } from '../project.ts';
import type { Checkout } from './checkout.ts';

/** Whether a person has agreed that this branch needs no spec and no new test, and it is still small enough for that. */
export async function isCoveredByNoTest(_project: Project, _checkout: Checkout): Promise<boolean> {
  return false;
}
