// The base's modules judge a range, never the range's own, which it could have changed.
import { join } from 'node:path';
import { sample } from '../base/text.ts';
import type { GateFinding, Module } from '../engine/api.ts';
import { gatesOn } from '../engine/user-gates/module-gates.ts';
import type { ProjectContent } from '../policy/content.ts';
import { MODULES_FOLDER } from '../policy/module-folder.ts';
import type { Project } from '../project/project.ts';

/** The gates to add, or the warning that they are skipped. */
export async function baseModules(
  project: Project,
  { modules: files }: ProjectContent,
  builtIn: readonly Module[],
  trusted: boolean,
) {
  const { root } = project;
  const gates = await gatesOn({ scope: 'project', dir: join(root, MODULES_FOLDER), files }, project, builtIn, trusted);
  const skipped = gates.flatMap(({ id, own }) => (own?.untrusted ? id : []));
  const warning: GateFinding = {
    gate: 'policy',
    mode: 'warn',
    root,
    problem: `The base's modules (${sample(skipped)}) are skipped, because no person has trusted them on this machine.`,
    next: 'add `--trust-base` to the CI job, which then runs their code',
  };
  return { gates: gates.filter(({ check }) => check), warnings: skipped.length ? [warning] : [] };
}
