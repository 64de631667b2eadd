// All that a built-in module may import, as `strut/module`. Other modules get the stable part of it: own/api/.
import type { Problem } from '../base/problem.ts';
import type { Checks } from '../checks/checks.ts';
import type { Obstacle, SessionClaims } from '../claims/session-claims.ts';
import type { Effect } from '../effects/effect.ts';
import type { Memory } from '../memory/memory.ts';
import type { Trials } from '../memory/orientation.ts';
import type { FileClass, Mode } from '../policy/policy.ts';
import type { ChangeSet } from '../project/changes.ts';
import type { Project } from '../project/project.ts';
import type { PushPlan } from '../project/pushes.ts';
import type { Removal } from '../project/stakes.ts';
import type { GitStep } from '../project/timeline.ts';
import type { Tree } from '../secrets/ci-scan.ts';
import type { Secret } from '../secrets/scan.ts';
import type { AuditEntry } from '../store/audit.ts';
import type { ActiveRun } from '../workflow/active-run.ts';
import type { Handovers } from '../workflow/contracts/handovers.ts';
import type { EventName, HookEvent } from './event.ts';
import type { Turn } from './turn.ts';

export { join, resolve } from 'node:path';
export { BadInput } from '../base/errors.ts';
export { isWithin, pathFrom, readText, statOf } from '../base/files.ts';
export { globMatcher } from '../base/globs.ts';
export { run, write } from '../base/problem.ts';
export { commandLine, plural, sample } from '../base/text.ts';
export { FormattingMarker } from '../checks/formatting.ts';
export { noteMatcher } from '../checks/notes.ts';
export type { Board } from '../claims/board.ts';
export { isKnown } from '../effects/call.ts';
export { isFileEffect, type Run } from '../effects/effect.ts';
export { rewrittenFolders } from '../effects/rewritten-folders.ts';
export { claimsTestsPass } from '../memory/test-claim.ts';
export { strutArguments } from '../person/commands.ts';
export type { ChangeSet, FileChange } from '../project/changes.ts';
export type { Checkout } from '../repo/checkout.ts';
export { changesDocs } from '../repo/docs-change.ts';
export { type History, lastCommitWithout, MAX_OUTGOING_MIB, outgoingTexts, unpushed } from '../repo/outgoing.ts';
export { pathspecMatcher } from '../repo/pathspec.ts';
export { tasksNamedIn } from '../repo/tasks/tasks.ts';
export { stemOf, testPathFor } from '../repo/test-path.ts';
export { commitLine, ownChanges, personsChanges } from '../repo/uncommitted.ts';
export { isMeantForSecrets, keyFileKind } from '../secrets/key-files.ts';
export { addsModule, OwnFiles } from '../self-protect/own-files.ts';
export { callsHook, commandGivenBy, commandInPrompt, startsClientWithoutHooks } from '../self-protect/routes.ts';
export type { Handover } from '../workflow/contracts/handovers.ts';
export { release } from '../workflow/exclusions.ts';
export { runsCommand } from '../workflow/requirements/commands.ts';
export { defineModule, refuse } from './define.ts';
export { earlierWork, noteEarlierWork, personsWork } from './earlier-work.ts';
export { subjectOf } from './subject.ts';
export type { Work } from './turn.ts';
export type { Effect, GitStep, HookEvent, Obstacle, Project, PushPlan };

/** What a module sees of one event in one project. Every fact is looked up when first asked for. */
export interface Context<Options = unknown> {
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
  steps(): Promise<GitStep[]>;
  pushes(): Promise<PushPlan[]>;
  /** Names the first thing among these removals that is too much to lose, such as the home folder. */
  stakeOf(removals: readonly Removal[]): string | undefined;
  /** The project's checks, and what strut has recorded of them. */
  checks: Checks;
  /** The tasks that this session and others hold. */
  claims: SessionClaims;
  /** The workflow that is running in this project. */
  workflow(): Promise<ActiveRun | undefined>;
  /** What the call does to the files that a running workflow's agents hand each other. */
  handovers(): Promise<Handovers | undefined>;
  /** What this session has done since the person last spoke. */
  turn: Turn;
  /** What this session is told as it starts, and what outlasts its compaction. */
  memory: Memory;
  findSecrets(text: string, path?: string): Promise<Secret[]>;
  /** The CI file that runs a secret scan, then each file that it does so through. */
  findCiScan(tree: Tree): Promise<string[] | undefined>;
}

/** Where a finding stands, for `strut ci`. */
export interface Place {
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
  places?: Place[];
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
  faults?: string[];
  /** Milliseconds that each module took. */
  timings: Record<string, number>;
}

export interface Outcome<Options = unknown> extends Context<Options> {
  verdict: Verdict;
  audit(entry: AuditEntry): Promise<void>;
  /** Adds to what the model is told. */
  tell(text: string): void;
  /** What the gates would say now to a change of source, tests or docs, as `strut status` shows it. */
  trials: Trials;
}

type Found = Finding | Finding[] | undefined;

export interface Module<Options = unknown> {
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
  check?(context: Context<Options>): Promise<Found> | Found;
  /** Acts on a real event once its verdict stands. */
  after?(outcome: Outcome<Options>): Promise<void>;
  /** Its `after` only keeps records, so a tool call that passes need not wait for it. */
  late?: boolean;
}
