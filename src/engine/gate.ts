// What a built-in gate is, and what it is given. Users' modules get the smaller, stable API in custom-gates/api/.

import type { Removal } from '../../modules/danger/protected-paths.ts';
import type { ProbeChanges } from '../../modules/memory/orientation.ts';
import type { SessionMemory } from '../../modules/memory/session-memory.ts';
import type { Effect } from '../effects/effect.ts';
import type { ChangeSet } from '../effects/timeline/changes.ts';
import type { PushPlan } from '../effects/timeline/pushes.ts';
import type { GitStep } from '../effects/timeline/timeline.ts';
import type { FileClass, Mode } from '../project/policy/policy.ts';
import type { Project } from '../project/project.ts';
import type { AuditEntry } from '../project/store/audit.ts';
import type { Problem } from '../shared/problem.ts';
import type { FileTree } from '../shared/secrets/ci-scan.ts';
import type { SecretMatch } from '../shared/secrets/scan.ts';
import type { ActiveRun } from '../workflow/active-run.ts';
import type { Checks } from '../workflow/checks/checks.ts';
import type { SessionClaims } from '../workflow/claims/session-claims.ts';
import type { PipelineFileChanges } from '../workflow/contracts/pipeline-file-changes.ts';
import type { EventName, HookEvent } from './event.ts';
import type { TurnActivity } from './turn-activity.ts';

/** What a module sees of one event in one project. Every fact is looked up when first asked for. */
export interface CheckContext<Options = unknown> {
  event: HookEvent;
  options: Options;
  project: Project;
  /** The call's effects on this project, in order. */
  effects: readonly Effect[];
  /** Its effects on every project. */
  allEffects: readonly Effect[];
  /** The files that the call would change, grouped by the state that the checkout would be in by then. */
  changes(): Promise<ChangeSet[]>;
  /** Those changes that reach files of these classes in a git checkout, less the resolving of conflicts. */
  changesTo(...classes: FileClass[]): Promise<Required<ChangeSet>[]>;
  /** Each effect on the repository, with the checkout as it would be by then. */
  gitSteps(): Promise<GitStep[]>;
  pushes(): Promise<PushPlan[]>;
  /** Names the first thing among these removals that is too much to lose, such as the home folder. */
  describeProtectedRemoval(removals: readonly Removal[]): string | undefined;
  /** The project's checks, and what strut has recorded of them. */
  checks: Checks;
  /** The tasks that this session and others hold. */
  claims: SessionClaims;
  /** The workflow that is running in this project. */
  workflow(): Promise<ActiveRun | undefined>;
  /** What the call does to the files that a running workflow's agents hand each other. */
  pipelineFileChanges(): Promise<PipelineFileChanges | undefined>;
  /** What this session has done since the person last spoke. */
  turn: TurnActivity;
  /** What this session is told as it starts, and what outlasts its compaction. */
  memory: SessionMemory;
  findSecrets(text: string, path?: string): Promise<SecretMatch[]>;
  /** The CI file that runs a secret scan, then each file that it does so through. */
  findCiScan(tree: FileTree): Promise<string[] | undefined>;
}

/** Where a finding stands, for `strut ci`. */
export interface FindingLocation {
  /** From the project root. */
  path?: string;
  line?: number;
  /** Where it is in history, and perhaps no longer in the file. */
  commit?: string;
  /** Of the secret that is there. */
  fingerprint?: string;
  /** What is wrong at this one place, if the finding has several. */
  problem?: string;
}

export interface Finding extends Problem {
  places?: FindingLocation[];
  /** Put the call to the person instead of refusing it. */
  ask?: boolean;
  /** Let the call pass with a warning, whatever the gate's mode. */
  warn?: boolean;
  /** What following `next` does. Later gates give their advice as if it had been done. */
  assuming?: Effect;
}

export interface GateFinding extends Finding {
  gate: string;
  mode: Exclude<Mode, 'off'>;
  /** The project that its paths and commands start from. */
  root: string;
  /** Its gate is a guard. */
  guard?: boolean;
  /** The project's own policy would let it pass, if a person trusted that. */
  wantsTrust?: boolean;
}

export interface Verdict {
  decision: 'pass' | 'warn' | 'ask' | 'deny';
  /** In the order to fix them. */
  findings: GateFinding[];
  /** Those that a person's waiver set aside. */
  waived: GateFinding[];
  /** What modules have to tell the model, apart from findings. */
  notes: string[];
  /** Why modules of the person's own could not do their check, whether or not that holds up this call. */
  moduleErrors?: string[];
  /** Milliseconds that each module took. */
  timings: Record<string, number>;
}

export interface AfterContext<Options = unknown> extends CheckContext<Options> {
  verdict: Verdict;
  audit(entry: AuditEntry): Promise<void>;
  /** Adds to what the model is told. */
  tell(text: string): void;
  /** What the gates would say now to a change of source, tests or docs, as `strut status` shows it. */
  probeChanges: ProbeChanges;
}

type Found = Finding | Finding[] | undefined;

export interface GateDefinition<Options = unknown> {
  id: string;
  description: string;
  on: readonly EventName[] | 'every event';
  /** The mode where policy sets none; `block` if left out. */
  mode?: Mode;
  /** A guard prevents harm rather than keeping order, so it outlasts `strut off` and a broken or untrusted policy. */
  guard?: boolean;
  /** A JSON Schema for each option. Its `default` is the value where policy sets none. */
  options?: { [Name in keyof Options]: { default: Options[Name]; description: string; [keyword: string]: unknown } };
  /** Judges the call. It changes nothing, because `strut status` asks about calls that nobody makes. */
  check?(context: CheckContext<Options>): Promise<Found> | Found;
  /** Acts on a real event once its verdict stands. */
  after?(outcome: AfterContext<Options>): Promise<void>;
  /** Its `after` only keeps records, so a tool call that passes need not wait for it. */
  deferAfterHook?: boolean;
}

export const defineGate = <Options = unknown>(module: GateDefinition<Options>): GateDefinition<Options> => module;

export const refuse = (problem: string, next: string, more?: Omit<Finding, keyof Problem>): Finding => ({
  problem,
  next,
  ...more,
});
