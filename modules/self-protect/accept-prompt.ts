// Puts an agent's `strut accept` or `strut no-test` to the person. src/engine/accept-prompts.ts says how their answer
// comes back.

import type { Effect } from '../../src/effects/effect.ts';
import { isGitEffect } from '../../src/effects/git-effect.ts';
import { isKnown } from '../../src/effects/program-call.ts';
import { type StrutCall, strutCallsIn } from '../../src/effects/strut-commands.ts';
import { type AcceptPrompt, acceptPrompts } from '../../src/engine/accept-prompts.ts';
import { checkoutAt } from '../../src/engine/assumed-project.ts';
import type { HookEvent } from '../../src/engine/event.ts';
import type { AfterContext, Finding, GateContext } from '../../src/engine/gate.ts';
import { refuse } from '../../src/engine/gate.ts';
import { CLIENT_ENV } from '../../src/shared/client-env.ts';
import { errorMessage, UserError } from '../../src/shared/errors.ts';
import { shortHash } from '../../src/shared/hash.ts';
import { getOwnProperty } from '../../src/shared/own-property.ts';
import type { Problem } from '../../src/shared/problem.ts';

const loadAcceptance = () => import('../../src/workflow/proof/acceptance.ts');
const loadNoTest = () => import('../../src/workflow/no-test-agreement.ts');

interface Question {
  usage: string;
  /** Follows "Only a person can". */
  grants: string;
  /** The next step after an error that names none. */
  otherwise: string;
  /** False if the call only lists. */
  asks(call: StrutCall): boolean;
  /** The answer is stored when the call ends, so what needs it stored cannot be in the same line. */
  clashes(all: readonly Effect[], call: StrutCall): boolean;
  /** What the person is shown, and what allowing it grants. Undefined if they have granted it already. */
  prepare(context: GateContext, call: StrutCall): Promise<{ shown: Problem; prompt: AcceptPrompt } | undefined>;
}

const QUESTIONS = {
  accept: {
    usage: 'strut accept TEST',
    grants: 'accept a test',
    otherwise: 'name each test by a part of its label that fits no other',
    asks: ({ operands }) => operands.length > 0,
    clashes: (all) => all.some(isGitEffect) || strutCallsIn(all).length > 1,
    async prepare({ project }, { operands, reason: given }) {
      const { findTestsToAccept, listTests } = await loadAcceptance();
      const toAccept = await findTestsToAccept(project, operands, given);
      const { branch, tests, reason } = toAccept;
      const why = reason ? `The agent's reason: ${reason}\n` : '';
      const problem = `${branch} breaks these tests, which pass on its base. Allowing this accepts that, and records it in an empty commit:\n${listTests(tests)}\n${why}`;
      return {
        shown: { problem, next: 'allow it, or refuse, and have the agent put them back' },
        prompt: { toAccept },
      };
    },
  },
  'no-test': {
    usage: 'strut no-test --reason WHY',
    grants: 'let a change go without a test',
    otherwise: 'write the spec and the test',
    asks: () => true,
    clashes(all, { run }) {
      const later = all.slice(all.indexOf(run) + 1);
      const publishes = later.some(({ kind }) => ['push', 'merge', 'open-pr', 'ready-pr'].includes(kind));
      return publishes || ['no-test', 'prove', 'ci'].some((command) => strutCallsIn(later, command).length);
    },
    async prepare({ project, effects }, { run, reason }) {
      const { describeNoTestScope, requestNoTest } = await loadNoTest();
      const noTest = await requestNoTest(project, await checkoutAt(project.requireCheckout(), effects, run), reason);
      if (noTest.isAgreed) return undefined;
      const problem = `Allowing this agrees that ${describeNoTestScope(project, noTest.branch)}, and records that in an empty commit. The tests that exist must still pass.\nThe agent's reason: ${noTest.reason}\n`;
      return { shown: { problem, next: 'allow it, or refuse, and have the agent write a test' }, prompt: { noTest } };
    },
  },
} satisfies Record<string, Question>;

/** Undefined for a human-only command that an agent cannot put to the person. */
export const questionOf = (command: string): Question | undefined => getOwnProperty<Question>(QUESTIONS, command);

export const isQuestionCommand = (effect: Effect): boolean =>
  Object.keys(QUESTIONS).some((command) => strutCallsIn([effect], command).length);

function questionIn(effects: readonly Effect[]): { question: Question; call: StrutCall } | undefined {
  for (const [command, question] of Object.entries<Question>(QUESTIONS)) {
    const call = strutCallsIn(effects, command).find(question.asks);
    if (call) return { question, call };
  }
}

const noteOf = ({ tool }: HookEvent): string | undefined => tool?.callId && `accept-${shortHash(tool.callId)}`;

export async function askPerson(context: GateContext): Promise<Finding[]> {
  const { project, event, effects, allEffects } = context;
  const { question, call } = questionIn(effects) ?? {};
  if (!question || !call) return [];
  const { usage, grants } = question;
  const cannotAsk = event.sender || event.skipsPrompts || project.caller.env[CLIENT_ENV.isAttended] === '0';
  const tellPerson = refuse(
    `Only a person can ${grants}, and strut cannot ask one here.`,
    `tell the person what is needed, and why. They type \`${usage}\` in an interactive chat or in their own terminal.`,
  );
  if (![...call.operands, call.reason].every(isKnown))
    return [refuse('strut cannot tell what this would ask the person to accept.', 'spell the command out')];
  if (question.clashes(allEffects, call)) {
    const next = `run \`${usage}\` in a command of its own, then the rest`;
    return [refuse("The person's answer counts only once its call has ended.", next)];
  }
  try {
    const { shown } = (await question.prepare(context, call)) ?? {};
    return shown ? [cannotAsk ? tellPerson : { ...shown, ask: true }] : [];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const [problem = '', next = question.otherwise] = error.message.split(' Next: ');
    return [refuse(problem.includes('\n') ? `${problem}\n` : problem, next)];
  }
}

/** Notes what the person is being asked. */
export async function recordQuestion(context: GateContext): Promise<void> {
  const { project, event, effects } = context;
  const [note, asked] = [noteOf(event), questionIn(effects)];
  const { prompt } = (await asked?.question.prepare(context, asked.call)) ?? {};
  if (note && prompt) acceptPrompts(project.workspace, event.session).add(note, { root: project.root, ...prompt });
}

/** After a call has run, grants what its prompt showed. */
export async function grantAllowedQuestion({ project, event, tell }: AfterContext): Promise<void> {
  const [prompts, note] = [acceptPrompts(project.workspace, event.session), noteOf(event)];
  const { root, toAccept, noTest } = (note && prompts.read(note)) || {};
  if (!note || !root) return;
  prompts.remove(note);
  const asked = await project.workspace.projectAt(root);
  try {
    if (toAccept) tell(await (await loadAcceptance()).acceptTests(asked, toAccept));
    if (noTest) tell(await (await loadNoTest()).grantNoTest(asked, noTest));
  } catch (error) {
    tell(`The person allowed it, but strut could not record that: ${errorMessage(error)}`);
  }
}
