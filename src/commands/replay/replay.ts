import { resolve } from 'node:path';
import type { Effect } from '../../effects/effect.ts';
import { dispatch } from '../../engine/dispatch.ts';
import { summarizeEvent } from '../../engine/event-summary.ts';
import type { GateDefinition, Verdict } from '../../engine/gate.ts';
import {
  findTranscripts,
  notATranscriptError,
  Transcript,
  type TranscriptCall,
} from '../../hook/claude-code/transcript.ts';
import { readPayload } from '../../hook/read-payload.ts';
import { moduleFolders, moduleNamesIn } from '../../project/policy/module-folder.ts';
import type { CustomGateIds } from '../../project/policy/parse-file.ts';
import type { PolicyFile } from '../../project/policy/policy.ts';
import { readPolicyFile } from '../../project/policy/read-file.ts';
import { redactText } from '../../project/store/redact.ts';
import { Workspace } from '../../project/workspace.ts';
import type { Caller } from '../../shared/caller.ts';
import { BadInput } from '../../shared/errors.ts';
import { isWithin, resolveRealPath } from '../../shared/files.ts';
import { adaptCallForReplay } from './adapt-call.ts';
import { BrokenPolicyError, emptyStrutDir, ReplayWorkspace } from './replay-workspace.ts';

const MAX_LISTED = 10_000;

interface Place {
  file: string;
  line: number;
}

export interface FlaggedCall extends Place {
  time?: string;
  agent?: string;
  call: string;
  decision: Exclude<Verdict['decision'], 'pass'>;
  findings: { gate: string; problem: string }[];
}

export interface ReplayResult {
  files: number;
  /** The file that was tried in place of the project's own. */
  policy?: string;
  gates: string[];
  /** Each call counts once, however often it is recorded. */
  calls: number;
  decisions: Record<Verdict['decision'], number>;
  /** How many calls each gate objected to. */
  byGate: Record<string, number>;
  /** The first 10,000 calls that did not simply pass. */
  stopped: FlaggedCall[];
  skipped: (Place & { why: string })[];
  unknown: {
    /** Calls that commit or push. What they held is not in a transcript. */
    commitsAndPushes: number;
    missingFolders: string[];
  };
}

/** Goes by the command's words, since strut finds no git effects in a folder that is gone. */
const commitsOrPushes = (effect: Effect): boolean =>
  effect.kind === 'run' && effect.name === 'git' && effect.argv.some((word) => word === 'commit' || word === 'push');

class Replay {
  readonly result: ReplayResult;
  readonly #seen = new Set<string>();
  #workspace: ReplayWorkspace | undefined;

  constructor(
    private readonly caller: Caller,
    private readonly gates: readonly GateDefinition[],
    private readonly trial?: PolicyFile,
  ) {
    this.result = {
      files: 0,
      gates: gates.map(({ id }) => id),
      calls: 0,
      decisions: { pass: 0, warn: 0, ask: 0, deny: 0 },
      byGate: {},
      stopped: [],
      skipped: [],
      unknown: { commitsAndPushes: 0, missingFolders: [] },
    };
  }

  /** Resolves to whether the file was a transcript. What another kind of file lacks is not reported. */
  async read(path: string): Promise<boolean> {
    const [transcript, file] = [new Transcript(path), await redactText(path)];
    const skipped: ReplayResult['skipped'] = [];
    for await (const call of transcript.calls()) {
      const why = 'unreadable' in call ? call.unreadable : await this.#check(call, file).catch(whyRefused);
      if (why && skipped.length < MAX_LISTED) skipped.push({ file, line: call.line, why: await redactText(why) });
    }
    if (!transcript.isRecognised) return false;
    this.result.files++;
    this.result.skipped.push(...skipped);
    return true;
  }

  async #workspaceOf(call: TranscriptCall): Promise<ReplayWorkspace> {
    const [cwd = '', start = ''] = [call.cwd, call.startedIn].map((dir) =>
      resolveRealPath(resolve(this.caller.cwd, dir ?? '.')),
    );
    const root = isWithin(start, cwd) ? start : cwd;
    if (this.#workspace?.root === root && this.#workspace.caller.cwd === cwd) return this.#workspace;
    this.#workspace = new ReplayWorkspace(this.caller, root, cwd, this.trial);
    const [{ missingFolders }, name] = [this.result.unknown, await redactText(root)];
    if (this.#workspace.isRootMissing && !missingFolders.includes(name)) missingFolders.push(name);
    return this.#workspace;
  }

  async #check(call: TranscriptCall, file: string): Promise<undefined> {
    if (call.id && this.#seen.has(call.id)) return;
    if (call.id) this.#seen.add(call.id);
    const workspace = await this.#workspaceOf(call);
    const asked = readPayload(call.payload, workspace.caller).event;
    if (!asked) return;
    const { event, adapt } = adaptCallForReplay(asked);
    const { verdict, effects } = await dispatch(event, workspace, this.gates, adapt);

    const { result } = this;
    const { decision } = verdict;
    result.calls++;
    result.decisions[decision]++;
    if (effects.some(commitsOrPushes)) result.unknown.commitsAndPushes++;
    for (const gate of new Set(verdict.findings.map(({ gate }) => gate))) {
      result.byGate[gate] = (result.byGate[gate] ?? 0) + 1;
    }
    if (decision === 'pass' || result.stopped.length === MAX_LISTED) return;
    const distinct = new Map(verdict.findings.map((found) => [`${found.gate} ${found.problem}`, found]));
    result.stopped.push({
      file,
      line: call.line,
      time: Date.parse(call.time ?? '') ? new Date(call.time ?? '').toISOString() : undefined,
      agent: call.agent && (await redactText(call.agent)),
      call: await redactText(summarizeEvent(asked)),
      decision,
      findings: await Promise.all(
        [...distinct.values()].map(async ({ gate, problem }) => ({ gate, problem: await redactText(problem) })),
      ),
    });
  }
}

/** A call past one of strut's limits is skipped. A policy that cannot be read ends the replay. */
function whyRefused(error: unknown): string {
  if (error instanceof BadInput && !(error instanceof BrokenPolicyError)) return error.message;
  throw error;
}

/** The draft policy may name the global rules, and the modules of the caller's project. */
async function customGateIdsFor(caller: Caller): Promise<CustomGateIds> {
  const { root, loadedPolicy, store } = await new Workspace(caller).currentProject();
  const modules = moduleFolders(root, store.dir).flatMap(moduleNamesIn);
  return { rules: loadedPolicy.global.rules.map(({ id }) => id), modules };
}

/** What the guards and the custom gates would have said to the calls in these transcripts. Nothing is run or recorded. */
export async function replay(
  paths: readonly string[],
  policy: string | undefined,
  caller: Caller,
  modules: readonly GateDefinition[],
): Promise<ReplayResult> {
  const trial = policy
    ? await readPolicyFile(resolve(caller.cwd, policy), emptyStrutDir(caller.env), await customGateIdsFor(caller))
    : undefined;
  const gates = modules.filter(({ guard, check }) => guard && check);
  const run = new Replay(caller, gates, trial);
  const known = new Map<string, boolean>();
  for (const path of paths.map((given) => resolve(caller.cwd, given))) {
    const files = findTranscripts(path);
    for (const file of files) known.set(file, known.get(file) ?? (await run.read(file)));
    if (!files.some((file) => known.get(file))) throw notATranscriptError(path);
  }
  return { policy, ...run.result };
}
