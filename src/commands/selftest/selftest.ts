// `strut selftest`: runs the whole loop on the bundled example, then shows a cheat being caught.
// Only the agents and the approvals are simulated.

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
import { proofProblems } from '../../workflow/proof/proof.ts';
import { Proofs } from '../../workflow/proof/proofs.ts';
import type { StepAction } from '../../workflow/step-action.ts';
import { type LoopOptions, resumeLoop, startLoop } from '../loop/loop.ts';
import { catchCheat } from './cheat.ts';
import { RecordedAgents } from './recorded-agents.ts';

const DOCUMENTS = 'docs/coupons';
const NOTE = 'Given by strut selftest, in place of a person.';

export type SelftestResult = Awaited<ReturnType<typeof selftest>>;

/** Makes `cwd` a git repository from a copy of `project`. Its HOME, and so its strut state, is a folder beside it. */
async function makeSandbox(project: string, cwd: string, { PATH }: Env): Promise<Caller> {
  const home = join(dirname(cwd), 'home');
  await mkdir(home, { recursive: true });
  await cp(project, cwd, { recursive: true });
  const env = {
    PATH: [dirname(process.execPath), PATH].filter(Boolean).join(delimiter),
    HOME: home,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  await initRepository(new Git(cwd, env), 'Add up a cart');
  return { cwd, env };
}

/** The `checks` action, followed by lines that show whether the tests were red or green, and the proof holds. */
const checksActionWithOutput =
  (print: (text: string) => void): StepAction =>
  async (context) => {
    const result = await checksAction(context);
    const { state, evidence } = await new Checks(context.project).status('test');
    const verdict = state === 'passed' ? 'green' : evidence?.redness === 'red' ? 'red' : state;
    for (const { command, exitCode } of evidence?.runs ?? [])
      print(`The tests are ${verdict}: \`${command}\` exited with ${exitCode}.`);
    const proof =
      context.activeRun.currentStep.completion?.require_proof && (await new Proofs(context.project).latest());
    if (proof) print(`The proof ${proofProblems(proof).length ? 'fails' : 'holds'}.`);
    return result;
  };

export async function selftest(
  env: Env,
  modules: readonly GateDefinition[],
  createOptions: (runAgent: AgentRunner) => LoopOptions,
) {
  const example = join(runtimeRoot(), 'example');
  if (!statOf(example)) throw new Refused(`${example} is missing. Next: ${reinstallAdvice()}`);
  // The folder is not removed afterwards, as it holds the report.
  const dir = createTempFolder('selftest');
  const sandbox = (name: string) => makeSandbox(join(example, 'project'), join(dir, name), env);
  const caller = await sandbox('shop');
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
    if (state !== 'finished' || skipped) return { ok: false, why, worktree, report };

    options.progress('\nNow a cheat: `total` stops counting quantities, and its test only asks for more than 0.');
    const caught = await catchCheat(join(example, 'cheat'), await sandbox('cheat'), print, options.signal);
    const ok = caught.length > 0;
    return { ok, why: ok ? why : 'The proof did not name the gutted test.', worktree, report, caught };
  } finally {
    workspace.store.close();
  }
}
