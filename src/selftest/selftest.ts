// The whole loop on the bundled example. Only the agents and the person are played.
import { join } from 'node:path';
import type { Env } from '../base/caller.ts';
import { Refused } from '../base/errors.ts';
import { statOf } from '../base/files.ts';
import { runtimeRoot } from '../base/runtime.ts';
import type { Performer } from '../client/headless.ts';
import type { Module } from '../engine/api.ts';
import { type LoopSummary, type Means, resumeLoop, startLoop } from '../loop/loop.ts';
import { Workspace } from '../project/workspace.ts';
import { Replay } from './replay.ts';
import { makeSandbox } from './sandbox.ts';

const DOCUMENTS = 'docs/coupons';
const NOTE = 'Given by strut selftest, in place of a person.';

export interface Selftest extends Pick<LoopSummary, 'why' | 'worktree' | 'report'> {
  ok: boolean;
}

export async function selftest(
  env: Env,
  modules: readonly Module[],
  meansOf: (perform: Performer) => Means,
): Promise<Selftest> {
  const example = join(runtimeRoot(), 'example');
  if (!statOf(example)) throw new Refused(`${example} is missing. Next: run \`bash install.sh\` in a clone of strut`);
  const caller = await makeSandbox(join(example, 'project'), env);
  const tell = (text: string) => means.progress(text.trimEnd().replace(/^/gm, '        '));
  const replay = new Replay(join(example, 'recording'), caller.env, modules, tell);
  const means: Means = { ...meansOf(replay.perform), replayed: true };
  means.tools = { ...means.tools, print: (t) => tell('PRINT ' + t) };
  means.progress(`Running the loop on an example in ${caller.cwd}.`);
  means.progress('The agents are replayed, so nothing is spent. The gates, checks and commits are real.\n');

  const workspace = new Workspace(caller);
  try {
    const home = await workspace.here();
    let loop = await startLoop(home, DOCUMENTS, means);
    const answered = new Set<string>();
    while (loop.state === 'waiting' && !answered.has(loop.why)) {
      answered.add(loop.why);
      tell(`${loop.why}\nA real loop stops here. The selftest approves in your place.`);
      loop = await resumeLoop(home, loop.id, { approve: true, note: NOTE }, means);
    }
    const { state, worktree, report } = loop;
    const skipped = state === 'finished' && replay.left[0];
    const why = skipped ? `The loop finished without the recorded turn ${skipped}.` : loop.why;
    return { ok: state === 'finished' && !skipped, why, worktree, report };
  } finally {
    workspace.store.close();
  }
}
