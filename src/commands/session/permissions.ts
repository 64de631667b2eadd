// Holds what the engine runs to the person's permission rules, as if an agent had typed it.

import type { Project } from '../../project/project.ts';
import type { WorkflowStep } from '../../workflow/definition/workflow.ts';
import { checkKindsOf, commandsOfSteps } from '../driver/project-commands.ts';
import type { Client } from './channel.ts';

const YES = 'Yes';

const listed = (commands: string[]) => commands.map((command) => `\`${command}\``).join(', ');

export class RunPermissions {
  constructor(
    private readonly client: Client,
    /** The commands that the person has agreed to for this run. */
    private allowed: string[],
  ) {}

  async #check(project: Project, steps: WorkflowStep[]) {
    const commands = await commandsOfSteps(project, steps);
    const checked = await Promise.all(
      commands.map(async (command) => ({ command, ...(await this.client.checkPermission(command)) })),
    );
    const where = (matches: (it: (typeof checked)[number]) => unknown) =>
      checked.filter(matches).map(({ command }) => command);
    return {
      denied: where(({ decision }) => decision === 'deny'),
      /** An `ask` rule means every time, so no earlier answer covers these. */
      underAskRule: where(({ decision, rule }) => decision === 'ask' && rule),
      unasked: where(({ decision, rule, command }) => decision === 'ask' && !rule && !this.allowed.includes(command)),
    };
  }

  async #agrees(question: string): Promise<boolean> {
    return (await this.client.ask(question, [YES, 'No'])) === YES;
  }

  /** The commands of these steps that the person's rules deny. */
  async denied(project: Project, steps: WorkflowStep[]): Promise<string[]> {
    return (await this.#check(project, steps)).denied;
  }

  /** Asks once for all that the steps will run. Resolves to whether the person agreed. */
  async requestForRun(project: Project, steps: WorkflowStep[]): Promise<boolean> {
    const { denied, underAskRule, unasked } = await this.#check(project, steps);
    if (unasked.length && !(await this.#agrees(`May strut run ${listed(unasked)} until this run ends?`))) return false;
    this.allowed = [...this.allowed, ...unasked];
    // `strut verify` runs the same checks, so an agent that types it asks for nothing new, unless a rule covers one.
    const hasRule = [...denied, ...underAskRule].some((command) => !/^(git|gh) /.test(command));
    const kinds = [...new Set(steps.flatMap(checkKindsOf))].join('|');
    await this.client.allow(this.allowed, hasRule ? undefined : `^strut (prove|verify( (${kinds}))+)$`);
    return true;
  }

  /** Why the step's actions may not run now, if so. */
  async refusal(project: Project, step: WorkflowStep, all: WorkflowStep[]): Promise<string | undefined> {
    const { denied, underAskRule, unasked } = await this.#check(project, [step]);
    if (denied.length) return `Step ${step.id} runs ${listed(denied)}, which your permission rules deny.`;
    if (unasked.length && !(await this.requestForRun(project, all))) return `You did not allow ${listed(unasked)}.`;
    if (underAskRule.length && !(await this.#agrees(`May step ${step.id} run ${listed(underAskRule)}?`)))
      return `You did not allow ${listed(underAskRule)}.`;
    return undefined;
  }
}
