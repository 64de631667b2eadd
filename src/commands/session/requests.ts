// Answers the hooks module. Every request comes from the person: the module takes none from a model.

import { parseChatCommand } from '../../engine/chat-command.ts';
import { runCliAsHuman } from '../../hook/typed-command.ts';
import { activeOverrides } from '../../project/active-overrides.ts';
import type { Project } from '../../project/project.ts';
import { Workspace } from '../../project/workspace.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { MemoryFileCache } from '../../shared/file-cache.ts';
import { loadActiveRun } from '../../workflow/active-run.ts';
import { approveStep, rejectStep } from '../../workflow/approvals.ts';
import { findWorkflow } from '../../workflow/definition/catalog.ts';
import { FULL } from '../../workflow/machine/short-path.ts';
import type { Client } from './channel.ts';
import type { Outcome, Remote, Requests } from './protocol.ts';
import { isDrivable, PIPELINE, sessionView } from './view.ts';

/** A message of `approveStep` or `rejectStep` ends with an agent's next command, which the person has no use for. */
const forPerson = (message: string): string => message.replace(/ Next: run `strut-workflow [^`]*`[^`]*$/, '');

async function slashCommand(project: Project, text: string): Promise<Outcome | undefined> {
  const [flags = ''] = /^(?:\s*--(?:step|full|stop)(?!\S))*/.exec(text) ?? [];
  const change = text.slice(flags.length).trim();
  if (flags.includes('--stop')) return { message: 'Stopping.', stop: true };
  if (activeOverrides(project).off)
    return { message: 'strut is off, so no gate would check the agents. Next: type `strut on`' };
  const workflow = change ? findWorkflow(project, PIPELINE).workflow : (await loadActiveRun(project))?.stored.workflow;
  if (!workflow)
    return { message: 'No run is under way here. Say what to change: /run-strut [--full] [--step] WHAT YOU WANT' };
  if (!isDrivable(workflow)) return undefined;
  const drive = { change, step: flags.includes('--step'), full: flags.includes('--full') };
  return { message: change ? 'Checking that the run can finish.' : 'Resuming the run.', drive };
}

async function typed(project: Project, prompt: string): Promise<Outcome | undefined> {
  const command = parseChatCommand(prompt);
  const activeRun = await loadActiveRun(project);
  // The prompt's hook carries out any other command, and tells the main model.
  if (!command?.isWholeMessage || !['approve', 'reject'].includes(command.name)) return undefined;
  if (!activeRun || !isDrivable(activeRun.stored.workflow)) return undefined;
  const { done, output } = await runCliAsHuman(command.args, project.caller);
  return { message: forPerson(output), drive: done ? {} : undefined };
}

export function createRequestHandlers(workspace: Workspace, client: Client, signal: AbortSignal): Remote<Requests> {
  const open = () => workspace.currentProject();
  return {
    view: async () => sessionView(await open()),
    slashCommand: async (text) => slashCommand(await open(), text),
    typed: async (prompt) => typed(await open(), prompt),
    async press(press) {
      const project = await open();
      const workflow = (await loadActiveRun(project))?.stored.workflow;
      const said = await ('approve' in press
        ? approveStep(project, { seen: press.seen, set: press.full ? [FULL] : [] })
        : rejectStep(project, press));
      const message = forPerson(said);
      return workflow && isDrivable(workflow)
        ? { message, drive: {} }
        : { message, prompt: `The person has decided. ${said}` };
    },
    async drive(options, allowed) {
      const { SessionDriver } = await import('./drive.ts');
      const { inClientSandbox } = await import('./sandbox.ts');
      const { caller, store } = workspace;
      // An agent wrote the tests that the driver runs, so they must not be able to act as the person.
      const agent = await inClientSandbox({ ...caller, env: { ...caller.env, [CLIENT_ENV.isAgent]: '1' } }, client);
      const asAgent = new Workspace(agent, { store, cache: new MemoryFileCache() });
      return new SessionDriver(await open(), await asAgent.currentProject(), client, signal, allowed).run(options);
    },
  };
}
