// Puts an agent's `strut accept` to the person. src/engine/accept-prompts.ts says how their answer comes back.

import type { Effect } from '../../src/effects/effect.ts';
import { isGitEffect } from '../../src/effects/git-effect.ts';
import { isKnown } from '../../src/effects/program-call.ts';
import { asksForHelp, matchHumanOnlyCommand, strutArguments } from '../../src/effects/strut-commands.ts';
import { acceptPrompts } from '../../src/engine/accept-prompts.ts';
import type { HookEvent } from '../../src/engine/event.ts';
import type { AfterContext, Finding, GateContext } from '../../src/engine/gate.ts';
import { refuse } from '../../src/engine/gate.ts';
import { CLIENT_ENV } from '../../src/shared/client-env.ts';
import { errorMessage, UserError } from '../../src/shared/errors.ts';
import { shortHash } from '../../src/shared/hash.ts';

const loadAcceptance = () => import('../../src/workflow/proof/acceptance.ts');

const noteOf = ({ tool }: HookEvent): string | undefined => tool?.callId && `accept-${shortHash(tool.callId)}`;

const strutArgumentsOf = (effect: Effect) => (effect.kind === 'run' ? strutArguments(effect.argv) : undefined);

export const isAcceptCommand = (effect: Effect): boolean =>
  matchHumanOnlyCommand(strutArgumentsOf(effect) ?? []) === 'accept';

/** The names and the reason that a call gives `strut accept`. Undefined if it gives no name, and so only lists. */
function typedIn(effects: readonly Effect[]): { names: string[]; reason: string } | undefined {
  const args = effects.filter(isAcceptCommand).flatMap((effect) => strutArgumentsOf(effect) ?? []);
  const [names, reason]: [string[], string[]] = [[], []];
  let [into, hasOptions] = [names, true];
  for (const word of args.slice(args.indexOf('accept') + 1)) {
    if (!hasOptions || !word.startsWith('-')) {
      into.push(word);
      continue;
    }
    if (word.startsWith('--reason=')) reason.push(word.slice('--reason='.length));
    [into, hasOptions] = [word === '--reason' ? reason : names, word !== '--'];
  }
  return names.length && !asksForHelp(args) ? { names, reason: reason.join(' ') } : undefined;
}

export async function askToAcceptTests({ project, event, effects, allEffects }: GateContext): Promise<Finding[]> {
  if (!effects.some(isAcceptCommand)) return [];
  const typed = typedIn(effects);
  if (!typed) return [];
  if (event.sender || event.skipsPrompts || project.caller.env[CLIENT_ENV.isAttended] === '0') {
    const next =
      'tell the person which tests, and why. They type `strut accept TEST` in an interactive chat or in their own terminal.';
    return [refuse('Only a person can accept a test, and strut cannot ask one here.', next)];
  }
  if (![...typed.names, typed.reason].every(isKnown))
    return [refuse('strut cannot tell what this would ask the person to accept.', 'spell the command out')];
  if (allEffects.some(isGitEffect) || allEffects.filter(strutArgumentsOf).length > 1)
    return [refuse('An acceptance counts only once its call has ended.', 'run `strut accept` in a command of its own')];
  try {
    const { findTestsToAccept, listTests } = await loadAcceptance();
    const { branch, tests, reason } = await findTestsToAccept(project, typed.names, typed.reason);
    const why = reason ? `The agent's reason: ${reason}\n` : '';
    const problem = `${branch} breaks these tests, which pass on its base. Allowing this accepts that, and records it in an empty commit:\n${listTests(tests)}\n${why}`;
    return [refuse(problem, 'allow it, or refuse, and have the agent put them back', { ask: true })];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const [problem = '', next = 'name each test by a part of its label that fits no other'] =
      error.message.split(' Next: ');
    return [refuse(`${problem}\n`, next)];
  }
}

/** Notes what the person is being asked to accept. */
export async function recordAcceptPrompt({ project, event, effects }: GateContext): Promise<void> {
  const [note, typed] = [noteOf(event), typedIn(effects)];
  if (!note || !typed) return;
  const toAccept = await (await loadAcceptance()).findTestsToAccept(project, typed.names, typed.reason);
  acceptPrompts(project.workspace, event.session).add(note, { root: project.root, toAccept });
}

/** After a call has run, accepts the tests that its prompt showed. */
export async function acceptPromptedTests({ project, event, tell }: AfterContext): Promise<void> {
  const [prompts, note] = [acceptPrompts(project.workspace, event.session), noteOf(event)];
  const { root, toAccept } = (note && prompts.read(note)) || {};
  if (!note || !root || !toAccept) return;
  prompts.remove(note);
  const { acceptTests } = await loadAcceptance();
  const failed = (error: unknown) =>
    `The person allowed it, but strut could not finish accepting: ${errorMessage(error)}`;
  tell(await acceptTests(await project.workspace.projectAt(root), toAccept).catch(failed));
}
