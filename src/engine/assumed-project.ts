// `strut no-test` and `strut spec use` change what the gates say to the rest of their line, before any of it has run.
import type { Effect } from '../effects/effect.ts';
import { type StrutCall, strutCallsIn } from '../effects/strut-commands.ts';
import { waiverFor } from '../project/active-overrides.ts';
import type { Project } from '../project/project.ts';
import type { Checkout } from '../project/repo/checkout.ts';
import { specChoiceConfigKey } from '../project/repo/specs/spec-finder.ts';
import { Worktree } from '../project/repo/worktree.ts';
import { isAgent } from '../shared/caller.ts';
import { UserError } from '../shared/errors.ts';
import { openPrompts } from './accept-prompts.ts';
import type { HookEvent } from './event.ts';
import type { GateDefinition } from './gate.ts';
import { resolveGateConfig } from './gate-config.ts';

/** The checkout on the branch that the line has switched to by the time of one of its effects. */
export async function checkoutAt(start: Checkout, effects: readonly Effect[], at: Effect): Promise<Checkout> {
  let checkout = start;
  for (const effect of effects.slice(0, effects.indexOf(at)))
    if (effect.kind === 'switch') checkout = await checkout.withBranch(effect.branch, effect);
  return checkout;
}

/** A worktree with one more git setting. */
class ConfiguredWorktree extends Worktree {
  constructor(
    private readonly real: Worktree,
    private readonly setting: [key: string, value: string],
  ) {
    super(real, real.git.env);
  }

  override readonly config = async () => new Map([...(await this.real.config()), this.setting]);
}

async function withChosenSpec(project: Project, checkout: Checkout, { run, operands }: StrutCall): Promise<Project> {
  const { resolveSpecPath } = await import('../workflow/specs/spec-files.ts');
  const { name, isProtected } = await checkout.branch();
  if (!name || isProtected || !operands[0]) return project;
  try {
    const path = await resolveSpecPath(checkout, operands[0], run.path);
    return project.assuming({ worktree: new ConfiguredWorktree(checkout.worktree, [specChoiceConfigKey(name), path]) });
  } catch (error) {
    if (error instanceof UserError) return project;
    throw error;
  }
}

/** While this gate is in force, a line with `strut no-test` runs only if a person has allowed it. */
async function asksPerson(project: Project, gates: readonly GateDefinition[]): Promise<boolean> {
  const gate = gates.find(({ id }) => id === 'self-protect');
  if (!gate || resolveGateConfig(gate, project.policy)?.mode !== 'block') return false;
  return !(await waiverFor(project, gate.id, []));
}

/** The project as the gates should see it for this call. */
export async function assumedProject(
  event: HookEvent,
  actual: Project,
  effects: readonly Effect[],
  gates: readonly GateDefinition[],
): Promise<Project> {
  const { checkout, workspace, caller, root } = actual;
  if (!checkout || event.name !== 'PreToolUse') return actual;
  // Git runs its hook in the middle of the agent's call, and the agreement is stored only when that call ends.
  if (event.sender === 'git' && isAgent(caller.env)) {
    const asked = openPrompts(workspace).flatMap((it) => (it.root === root && it.noTest?.branch) || []);
    return asked.length ? actual.assuming({ noTestOn: asked }) : actual;
  }
  let project = actual;
  const choice = strutCallsIn(effects, 'spec use').at(-1);
  if (choice) project = await withChosenSpec(project, await checkoutAt(checkout, effects, choice.run), choice);
  const [question] = strutCallsIn(effects, 'no-test');
  if (!question || !(await asksPerson(project, gates))) return project;
  const { branch } = await (await checkoutAt(checkout, effects, question.run)).head();
  return branch ? project.assuming({ noTestOn: [branch] }) : project;
}
