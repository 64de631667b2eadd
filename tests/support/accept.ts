import { asPerson } from './running-workflow.ts';
import type { Scene } from './scene.ts';

/** Accepts whatever the project's policy file loosens, as a person would, but gives no trust. */
export const acceptPolicy = (here: Scene): Promise<void> =>
  asPerson(here, (project) => project.grants.accept(project.unacceptedChanges, 'trust'));
