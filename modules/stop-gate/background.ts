// A turn that ends while agents or checks run in the background is only a wait: their end starts the next turn.

import type { HookEvent } from '../../src/engine/event.ts';
import { CHECK_KINDS } from '../../src/project/policy/checks-schema.ts';
import type { Project } from '../../src/project/project.ts';
import { Checks } from '../../src/workflow/checks/checks.ts';
import { stepsOf, withParts } from './check-forms.ts';
import { readCommandLine } from './command-line.ts';
import { plainForm } from './same-command.ts';

const STRUT_CHECK = /\bstrut(?: verify| prove|[ -]workflow (?:start|complete))\b/;

/** Any other command, such as a development server, may never end. */
export async function isWaitingForBackground({ stop }: HookEvent, project: Project): Promise<boolean> {
  const { agents = 0, commands = [] } = stop?.background ?? {};
  if (agents > 0 || commands.some((line) => STRUT_CHECK.test(line))) return true;
  if (!commands.length) return false;
  const checks = new Checks(project);
  const known = (await Promise.all(CHECK_KINDS.map((kind) => checks.commandsFor(kind)))).flat();
  const forms = withParts(known.flatMap(({ command }) => stepsOf(command, project.root))).map(({ form }) => form);
  return commands.flatMap(readCommandLine).some((command) => forms.includes(plainForm(command) ?? ''));
}
