import type { RunEffect } from '../../src/effects/effect.ts';
import { isFileEffect } from '../../src/effects/effect.ts';
import type { CheckContext, Finding } from '../../src/engine/gate.ts';
import { defineGate, refuse } from '../../src/engine/gate.ts';
import { sample } from '../../src/shared/text.ts';
import {
  findHumanOnlyCommandInPrompt,
  findHumanOnlyCommandInRun,
  invokesHookDirectly,
  startsClientWithoutHooks,
} from './bypass-detection.ts';
import { isModuleNewCommand, StrutFiles } from './strut-files.ts';

const LOOK_INSTEAD = 'leave it as it is. To look, use `strut status`, `strut log --json`, or a reader such as `cat`.';

const personOnly = (command: string): Finding =>
  command === '…'
    ? refuse(
        'strut cannot tell which of its commands this is, and some are for a person only.',
        'spell the command out',
      )
    : refuse(
        `Only a person can give \`strut ${command}\`.`,
        `tell the person why it is needed, and wait. They type \`strut ${command}\`, with its options, alone as a chat message or in their own terminal.`,
      );

function judgeRun(run: RunEffect, own: StrutFiles): Finding | undefined {
  const command = findHumanOnlyCommandInRun(run);
  if (command) return personOnly(command);
  if (invokesHookDirectly(run)) {
    return refuse("Only Claude Code calls strut's hook.", "run `strut explain 'COMMAND'` to see a verdict");
  }
  if (startsClientWithoutHooks(run)) {
    return refuse("This starts Claude Code without strut's hooks.", 'start it with its usual settings');
  }
  if (isModuleNewCommand(run)) {
    const problem = 'This adds a module, which sets the rules that the agent works under.';
    return refuse(problem, 'the person allows this call, or runs it themselves', { ask: true });
  }
  if (!own.areTargetedBy(run)) return undefined;
  return refuse(`\`${run.name}\` could change strut's own files in ${own.dir}, or its launchers.`, LOOK_INSTEAD);
}

async function judgeCall({ event, effects, project }: CheckContext): Promise<Finding[]> {
  const queued = findHumanOnlyCommandInPrompt(event.tool?.queuedPrompt ?? '');
  if (queued) return [personOnly(queued)];
  const own = new StrutFiles(project);
  const changes = effects.filter(isFileEffect);
  const harmed = changes.flatMap((effect) => own.installedFileChangedBy(effect) ?? []);
  if (harmed.length) return [refuse(`This would change strut's own files: ${sample(harmed)}.`, LOOK_INSTEAD)];
  const refused = effects.flatMap((effect) => (effect.kind === 'run' && judgeRun(effect, own)) || []);
  if (refused.some(({ ask }) => !ask)) return refused;

  const steering = new Set(await Promise.all(changes.map((effect) => own.configFileChangedBy(effect))));
  const files = [...steering].filter((file) => file !== undefined);
  if (!files.length) return refused;
  const problem = `This changes ${sample(files)}, which sets the rules that the agent works under.${await own.describeLoosening(effects)}`;
  return [...refused, refuse(problem, 'the person allows this call, or makes the change themselves', { ask: true })];
}

export default defineGate({
  id: 'self-protect',
  description: "The agent cannot change strut, its rules or its hooks, nor give a person's command.",
  on: ['PreToolUse', 'ConfigChange'],
  guard: true,
  check: (context) => (context.event.name === 'ConfigChange' ? context.event.unsafeSettings : judgeCall(context)),
});
