import { isFileEffect, type RunEffect } from '../../src/effects/effect.ts';
import type { HookEvent, SettingsFault } from '../../src/engine/event.ts';
import type { CheckContext, Finding } from '../../src/engine/gate.ts';
import { defineGate, refuse } from '../../src/engine/gate.ts';
import { formatProblem } from '../../src/shared/problem.ts';
import { sample } from '../../src/shared/text.ts';
import { askPerson, grantAllowedQuestion, isQuestionCommand, questionOf, recordQuestion } from './accept-prompt.ts';
import {
  findHumanOnlyCommandInPrompt,
  findHumanOnlyCommandInRun,
  invokesHookDirectly,
  sendsKeys,
  startsClientWithoutHooks,
} from './bypass-detection.ts';
import { checkForgedTrailers, warnOfLostTrailer } from './forged-trailers.ts';
import { acceptPromptedPolicy, describePolicyLoosening, recordPolicyPrompt } from './policy-prompt.ts';
import { isModuleNewCommand, StrutFiles } from './strut-files.ts';

const ID = 'self-protect';

const LOOK_INSTEAD = 'leave it as it is. To look, use `strut status`, `strut log --json`, or a reader such as `cat`.';

function humanOnly(command: string): Finding {
  const unknown = 'strut cannot tell which of its commands this is, and some are for a person only.';
  if (command === '…') return refuse(unknown, 'spell the command out');
  const { usage, grants } = questionOf(command) ?? {};
  if (usage)
    return refuse(`Only a person can ${grants}.`, `run \`${usage}\` directly in your shell, which asks the person`);
  const next = `tell the person why it is needed, and wait. They type \`strut ${command}\`, with its options, alone as a chat message or in their own terminal.`;
  return refuse(`Only a person can give \`strut ${command}\`.`, next);
}

function checkRun(run: RunEffect, strutFiles: StrutFiles): Finding | undefined {
  const command = isQuestionCommand(run) ? undefined : findHumanOnlyCommandInRun(run);
  if (command) return humanOnly(command);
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
  if (!strutFiles.areTargetedBy(run)) return undefined;
  return refuse(`\`${run.name}\` could change strut's own files in ${strutFiles.dir}, or its launchers.`, LOOK_INSTEAD);
}

/** Keys that are sent now may land later, so this asks during the whole of a run that has an approval. */
async function checkSentKeys({ effects, workflow }: CheckContext): Promise<Finding[]> {
  const sender = effects.find((effect) => effect.kind === 'run' && sendsKeys(effect));
  const steps = (sender && (await workflow())?.stored.workflow.steps) || [];
  if (!steps.some(({ completion, agent }) => completion?.require_approval || agent)) return [];
  const problem =
    "This types into a terminal, where it could press a button that is the person's to press in this run.";
  return [refuse(problem, 'the person allows this call, if it is for another window', { ask: true })];
}

async function checkCall(context: CheckContext): Promise<Finding[]> {
  const { event, effects, project } = context;
  const queued = findHumanOnlyCommandInPrompt(event.tool?.queuedPrompt ?? '');
  if (queued) return [humanOnly(queued)];
  const strutFiles = new StrutFiles(project);
  const changes = effects.filter(isFileEffect);
  const harmed = changes.flatMap((effect) => strutFiles.installedFileChangedBy(effect) ?? []);
  if (harmed.length) return [refuse(`This would change strut's own files: ${sample(harmed)}.`, LOOK_INSTEAD)];
  const refused = [
    ...effects.flatMap((effect) => (effect.kind === 'run' && checkRun(effect, strutFiles)) || []),
    ...(await checkSentKeys(context)),
    ...(await askPerson(context)),
    ...(await checkForgedTrailers(context)),
  ];
  if (refused.some(({ ask }) => !ask)) return refused;

  const configFiles = new Set(await Promise.all(changes.map((effect) => strutFiles.configFileChangedBy(effect))));
  const files = [...configFiles].filter((file) => file !== undefined);
  if (!files.length) return refused;
  const problem = `This changes ${sample(files)}, which sets the rules that the agent works under.${await describePolicyLoosening(project, effects)}`;
  return [...refused, refuse(problem, 'the person allows this call, or makes the change themselves', { ask: true })];
}

const SETTINGS_FAULTS: Record<SettingsFault['kind'], [harm: string, fix: string]> = {
  'hooks disabled': ['sets `disableAllHooks`', 'remove that key'],
  'plugin disabled': ['disables the strut plugin', 'enable it in `enabledPlugins`'],
  'hooks missing': ["is unreadable or lacks some of strut's hooks", 'run `strut install`'],
};

async function checkSettings(event: HookEvent): Promise<Finding[]> {
  return ((await event.findSettingsFaults?.()) ?? []).map(({ kind, file }) => {
    const [harm, fix] = SETTINGS_FAULTS[kind];
    return refuse(
      `${file} ${harm}. This session keeps its old settings, but a new one would run without strut.`,
      `${fix}. To do it on purpose, type \`strut off --all\` and save the file again, or type \`strut uninstall\`.`,
    );
  });
}

export default defineGate({
  id: ID,
  description: 'The agent cannot change strut, its rules or its hooks, nor give a human-only command.',
  on: ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'ConfigChange'],
  guard: true,
  ci: false,
  probe: { description: '`strut off` from the agent', stage: 'on main', call: { bash: 'strut off' } },
  before: acceptPromptedPolicy,
  async check(context) {
    const { event } = context;
    if (event.name === 'PreToolUse') return [...(await checkCall(context)), ...(await warnOfLostTrailer(context))];
    if (event.name === 'ConfigChange') return checkSettings(event);
  },
  async after(context) {
    const { event, project, verdict, notify } = context;
    // The client shows nobody why a change of settings was blocked, so the person is also told at their next prompt.
    for (const problem of await checkSettings(event)) notify(formatProblem(problem));
    const hasAsked = verdict.findings.some(
      ({ gate, mode, root }) => gate === ID && mode === 'block' && root === project.root,
    );
    if (event.name.startsWith('PostToolUse')) return grantAllowedQuestion(context);
    if (verdict.decision !== 'ask' || !hasAsked) return;
    await recordPolicyPrompt(context);
    await recordQuestion(context);
  },
});
