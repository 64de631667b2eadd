// strut's hooks module, which runs inside Claude Code. It draws, starts agents, and has results masked. The engine decides everything.
import type { Client, On } from './client.d.ts';
import { drawPane, drawRow } from './draw.tsx';
import { askEngine } from './engine.ts';
import type { Links } from './link.ts';
import { maskValue } from './mask.ts';
import { follow, PANE, refresh, type Session, stop } from './session.ts';

const TICK_MS = 1000;
/** The person's own Enter, here or through Remote Control. No model, peer or scheduled task has these origins. */
const FROM_PERSON = ['composer', 'bridge'];
/** How the description of each of strut's agents ends. One that the person has rewritten is left alone. */
const IS_PIPELINE_AGENT = /\bDispatched by [^.]* only\.$/;

/** The ways by which a row with a tool's output enters the conversation. */
const OUTPUT_DOORS = /^(tool-result|tool-message|attachment|delivery|prompt|queue)$/;

const RUN_STRUT = /^(strut:)?run-strut$/;
const FOR_MAIN_MODEL =
  'strut does this run itself, with its own agents. Leave its steps and files alone. If asked about it, run `strut-workflow status`.';

/** Follows a run that another process moves, and keeps the row's clock going. */
async function tick($: Client, session: Session): Promise<void> {
  await refresh($, session);
  if (session.run) $.ui.invalidate('ui.render');
}

export function register(on: On): void {
  const session: Session = { agents: new Map(), allowed: [], refreshed: Promise.resolve() };
  const links: Links = { busy: new Set() };
  /** The calls whose results are masked already. */
  const masked = new Set<string | undefined>();
  /** The agents that a skill or the person has named in this session. */
  const named = new Set<string>();
  let isInteractive = false;
  /** The main model follows the skill, and so starts whichever agents the run has. */
  let followsSkill = false;
  function noteAgentsIn(text: string): void {
    for (const [name] of text.matchAll(/\bstrut-[a-z-]+/g)) named.add(name);
  }

  on('session.start', ($, e, next) => {
    isInteractive = e.isInteractive;
    if (isInteractive) $.clock.every(TICK_MS, () => tick($, session));
    return next(e);
  });

  // A result's record can hold more than the model is shown, such as the whole of an edited file.
  on('tool.call', async ($, e, next) => {
    const answer = await next(e);
    if (answer.isError || answer.deny !== undefined) return answer;
    const result = await maskValue($, links, answer.result);
    masked.add(e.tool_use_id);
    return result === undefined ? answer : { result, context: answer.context };
  });

  // The error of a failed call, and output that comes later, such as that of a command in the background.
  on('session.append', { door: OUTPUT_DOORS }, async ($, e, next) => {
    const { content } = e.message;
    const isDone = content.length === 1 && masked.delete(content[0]?.tool_use_id);
    const safe = isDone || FROM_PERSON.includes(e.origin.kind) ? undefined : await maskValue($, links, content);
    return next(safe ? { ...e, message: { ...e.message, content: safe } } : e);
  });

  on('command.run', async ($, e, next) => {
    if (!RUN_STRUT.test(e.command) || !isInteractive || !FROM_PERSON.includes(e.origin.kind)) return next(e);
    const text = await follow($, session, askEngine($, 'slashCommand', [e.args]));
    return text === undefined ? next(e) : { text, isTextDisplayOnly: true, context: [FOR_MAIN_MODEL] };
  });

  on('prompt.submit', async ($, e, next) => {
    noteAgentsIn(e.text);
    const mayDecide =
      isInteractive && FROM_PERSON.includes(e.origin.kind) && /\bstrut\s+(approve|reject)\b/i.test(e.text);
    const message = mayDecide ? await follow($, session, askEngine($, 'typed', [e.text])) : undefined;
    if (message === undefined) return next(e);
    // The client puts a dropped prompt back in the box.
    $.clock.after(50, async () => (await $.prompt.read()).text === e.text && $.prompt.fill({ text: '' }));
    return { drop: message };
  });

  on('session.stop', async (_, e, next) => {
    await stop(session);
    return next(e);
  });

  on('skill.prompt', (_, e, next) => {
    followsSkill ||= RUN_STRUT.test(e.skill);
    noteAgentsIn(e.text);
    return next(e);
  });

  on('agent.offer', async ($, e, next) => {
    const name = e.agent.replace(/^strut:/, '');
    if (!name.startsWith('strut-') || !IS_PIPELINE_AGENT.test(e.description) || named.has(name) || followsSkill)
      return next(e);
    // A run that the main model works through needs its agents.
    await refresh($, session);
    const isNeeded = session.run?.agents.includes(name) && session.run.usd === undefined && !session.driver;
    return isNeeded ? next(e) : { isOffered: false };
  });

  on('turn.complete', ($, e, next) => {
    const failure = {
      answer: undefined,
      aborted: 'It was stopped.',
      refusal: 'The model refused.',
      error: e.answer || 'The API failed.',
    }[e.reason];
    if (e.agentId) session.agents.get(e.agentId)?.({ reply: e.answer, failure });
    // The turn may have written what is to be approved, which changes no file of the run.
    else if (session.run) $.clock.after(0, () => refresh($, session, true));
    return next(e);
  });

  on('agent.report', (_, e, next) =>
    session.agents.has(e.agentId) ? { consumed: "strut's driver has it." } : next(e),
  );

  on('tool.check', { tool: 'Bash' }, async (_, e, next) => {
    const verdict = await next(e);
    const isDefaultAsk =
      verdict.decision === 'ask' && !verdict.rule && !verdict.hook && !e.input.dangerouslyDisableSandbox;
    const isAgreed =
      e.agentId && session.agents.get(e.agentId) && session.allowedForAgents?.test(e.input.command ?? '');
    return isDefaultAsk && isAgreed
      ? { decision: 'allow' as const, reason: 'The person allowed these checks for this run.' }
      : verdict;
  });

  on('ui.render', { component: 'AbovePrompt' }, ($, e, next) =>
    session.run && !e.props.hasSurvey
      ? drawRow($, $.ui.resolve(e), session, session.run, {
          row: e.props.bodyColumns,
          window: e.viewport?.columns ?? e.props.bodyColumns,
        })
      : next(e),
  );

  on('ui.render', { component: 'Pane', requestId: PANE }, ($, e, next) =>
    session.run?.decision ? drawPane($, $.ui.resolve(e), session, session.run.decision) : next(e),
  );
}
