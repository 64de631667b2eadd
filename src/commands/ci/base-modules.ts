// A range is checked by the modules of its base, because its own commits could have changed them.
import { join } from 'node:path';
import { loadDirectoryGates } from '../../engine/custom-gates/module-gates.ts';
import type { GateDefinition, GateFinding } from '../../engine/gate.ts';
import { MODULES_FOLDER } from '../../project/policy/module-folder.ts';
import type { TrustContent } from '../../project/policy/trust-content.ts';
import type { Project } from '../../project/project.ts';
import { sample } from '../../shared/text.ts';

/** The gates to add, or the warning that they are skipped. */
export async function loadBaseModules(
  project: Project,
  { modules: files }: TrustContent,
  builtIn: readonly GateDefinition[],
  trusted: boolean,
) {
  const { root } = project;
  const directory = { scope: 'project', dir: join(root, MODULES_FOLDER), files } as const;
  const gates = await loadDirectoryGates(directory, project, builtIn, trusted);
  const skipped = gates.flatMap(({ id, custom }) => (custom?.untrusted ? id : []));
  const warning: GateFinding = {
    gate: 'policy',
    mode: 'warn',
    root,
    problem: `The base's modules (${sample(skipped)}) are skipped, because no person has trusted them on this machine.`,
    next: 'add `--trust-base` to the CI job, which then runs their code',
  };
  return { gates: gates.filter(({ check }) => check), warnings: skipped.length ? [warning] : [] };
}
