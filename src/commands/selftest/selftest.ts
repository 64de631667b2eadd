// `strut selftest`: runs the whole loop on the bundled example. Only the agents and the approvals are simulated.

import { cp, mkdir } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import type { GateDefinition } from '../../engine/gate.ts';
import type { AgentRunner } from '../../hook/claude-code/headless.ts';
import { Git } from '../../project/repo/git/git.ts';
import { initRepository } from '../../project/repo/git/init-repository.ts';
import { Workspace } from '../../project/workspace.ts';
import type { Caller, Env } from '../../shared/caller.ts';
import { Refused } from '../../shared/errors.ts';
import { statOf } from '../../shared/files.ts';
import { reinstallAdvice } from '../../shared/install-source.ts';
import { runtimeRoot } from '../../shared/runtime.ts';
import { createTempFolder } from '../../shared/temp-folder.ts';
import { checksAction } from '../../workflow/actions/checks.ts';
import { Checks } from '../../workflow/checks/checks.ts';
import type { StepAction } from '../../workflow/step-action.ts';
import { type LoopOptions, resumeLoop, startLoop } from '../loop/loop.ts';
import { RecordedAgents } from './recorded-agents.ts';

const DOCUMENTS = 'docs/coupons';
const NOTE = 'Given by strut selftest, in place of a person.';

export type SelftestResult = Awaited<ReturnType<typeof selftest>>;

/**
 * Makes a git repository from a copy of `project`, with its own HOME and so its own strut state. It inherits only PATH.
 * It is not removed afterwards, as it holds the report.
 */
async function makeSandbox(project: string, { PATH }: Env): Promise<Caller> {
  const dir = createTempFolder('selftest');
  const [cwd, home] = [join(dir, 'shop'), join(dir, 'home')];
  await mkdir(home);
  await cp(project, cwd, { recursive: true });
  const env = {
    PATH: [dirname(process.execPath), PATH].filter(Boolean).join(delimiter),
    HOME: home,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  await initRepository(new Git(cwd, env), 'Add up a cart');
  return { cwd, env };
}

/** The `checks` action, followed by a line that shows whether the tests were red or green. */
const checksActionWithOutput =
  (print: (text: string) => void): StepAction =>
  async (context) => {
    const result = await checksAction(context);
    const { state, evidence } = await new Checks(context.project).status('test');
    const verdict = state === 'passed' ? 'green' : evidence?.redness === 'red' ? 'red' : state;
    for (const { command, exitCode } of evidence?.runs ?? [])
      print(`The tests are ${verdict}: \`${command}\` exited with ${exitCode}.`);
    return result;
  };

export async function selftest(
  env: Env,
  modules: readonly GateDefinition[],
  createOptions: (runAgent: AgentRunner) => LoopOptions,
) {
  const example = join(runtimeRoot(), 'example');
  if (!statOf(example)) throw new Refused(`${example} is missing. Next: ${reinstallAdvice()}`);
  const caller = await makeSandbox(join(example, 'project'), env);
  const print = (text: string): void => options.progress(text.trimEnd().replace(/^/gm, '        '));
  const agents = new RecordedAgents(join(example, 'recording'), caller.env, modules, print);
  const defaults = createOptions(agents.runAgent);
  const actions = { ...defaults.tools.actions, checks: async () => checksActionWithOutput(print) };
  const options: LoopOptions = { ...defaults, tools: { ...defaults.tools, actions }, replayed: true };
  options.progress(`Running the loop on an example in ${caller.cwd}.`);
  options.progress('The agents are replayed, so nothing is spent. The gates, checks and commits are real.\n');

  const workspace = new Workspace(caller);
  try {
    const home = await workspace.currentProject();
    let loop = await startLoop(home, DOCUMENTS, options);
    for (const _gate of home.policy.loop.require_human_gates) {
      if (loop.state !== 'waiting') break;
      print(`${loop.why}\nA real loop stops here. The selftest approves in your place.`);
      loop = await resumeLoop(home, loop.id, { approve: true, note: NOTE }, options);
    }
    const { state, worktree, report } = loop;
    const skipped = state === 'finished' && agents.remainingTurns[0];
    const why = skipped ? `The loop finished without the recorded turn ${skipped}.` : loop.why;
    return { ok: state === 'finished' && !skipped, why, worktree, report };
  } finally {
    workspace.store.close();
  }
}
