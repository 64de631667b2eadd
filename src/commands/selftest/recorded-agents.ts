// Replays recorded agents in place of Claude Code and its model. Each recorded write goes through the real hooks.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { GateDefinition } from '../../engine/gate.ts';
import type { AgentJob, AgentRunner } from '../../hook/claude-code/headless.ts';
import { hookPayload, parseHookOutput, writeCall } from '../../hook/claude-code/simulate-hook.ts';
import { handleHook } from '../../hook/handle-hook.ts';
import type { Env } from '../../shared/caller.ts';
import { Refused } from '../../shared/errors.ts';
import { listDir, relativePosixPath, walkFiles } from '../../shared/files.ts';
import { PIPELINE_DIR } from '../../workflow/outputs.ts';

/** In a turn's folder, this holds the writes that a gate is expected to refuse. */
const TOO_EARLY = 'too-early/';

/** Output files come last, because a verdict applies to the code as it is when the verdict is written. */
const writeOrder = (path: string): number => (path.startsWith(TOO_EARLY) ? 0 : path.startsWith(PIPELINE_DIR) ? 2 : 1);

export class RecordedAgents {
  /** The turns still to come, each a folder named `ORDER.STEP.AGENT`. */
  readonly remainingTurns: string[];

  constructor(
    private readonly recording: string,
    private readonly env: Env,
    private readonly modules: readonly GateDefinition[],
    private readonly print: (text: string) => void,
  ) {
    const turns = listDir(recording).filter((entry) => entry.isDirectory());
    this.remainingTurns = turns.map(({ name }) => name).sort();
  }

  readonly runAgent: AgentRunner = async (job) => {
    const turn = this.remainingTurns.shift() ?? '';
    const [, step, agent] = turn.split('.');
    if (agent !== job.agent || !job.prompt.startsWith(`Step ${step}:`))
      throw new Refused(`The recording has no turn for ${job.agent} here. It was told:\n${job.prompt}`);

    const dir = join(this.recording, turn);
    const recorded = [...walkFiles(dir)]
      .map((file) => relativePosixPath(dir, file))
      .sort((a, b) => writeOrder(a) - writeOrder(b));
    for (const name of recorded) {
      const path = name.replace(TOO_EARLY, '');
      const isEarly = path !== name;
      const refusal = await this.#write(job, path, readFileSync(join(dir, name), 'utf8'));
      if (isEarly && !refusal) throw new Refused(`No gate stopped ${agent} from writing ${path} out of order.`);
      if (!isEarly && refusal) throw new Refused(`A gate stopped ${agent} from writing ${path}: ${refusal}`);
      if (refusal) this.print(`It tries to write ${path} out of order, and is refused:\n${refusal}`);
    }
    return { usd: 0, models: ['replayed'] };
  };

  /** Makes the write if the hook allows it. Otherwise resolves to the hook's refusal. */
  async #write({ agent, cwd }: AgentJob, path: string, content: string): Promise<string | undefined> {
    const file = join(cwd, path);
    const payload = hookPayload(writeCall(file, content), 'selftest', cwd, agent);
    const { code, stdout, stderr } = await handleHook(payload, { cwd, env: this.env }, this.modules);
    if (code !== 0) throw new Refused(`The hook failed: ${stderr}`);
    const { outcome, text } = parseHookOutput(stdout);
    if (outcome === 'refused') return text;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return undefined;
  }
}
