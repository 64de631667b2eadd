// What a gate is, and what it is given. Users' modules get the smaller, stable API in custom-gates/api/.

import type { Effect } from '../effects/effect.ts';
import type { ChangeSet } from '../effects/timeline/changes.ts';
import type { Loss } from '../effects/timeline/losses.ts';
import type { PushPlan } from '../effects/timeline/pushes.ts';
import type { GitStep } from '../effects/timeline/timeline.ts';
import type { FileClass, Mode } from '../project/policy/policy.ts';
import type { Project, ProjectFinder } from '../project/project.ts';
import type { AuditEntry } from '../project/store/audit-record.ts';
import type { Problem } from '../shared/problem.ts';
import type { ActiveRun } from '../workflow/active-run.ts';
import type { Checks } from '../workflow/checks/checks.ts';
import type { SessionClaims } from '../workflow/claims/session-claims.ts';
import type { EventName, HookEvent } from './event.ts';

/** One event, as the gates of one project see it. Each function looks its facts up when first called. */
export interface GateContext {
  event: HookEvent;
  project: Project;
  /** The call's effects on this project, in order. */
  effects: readonly Effect[];
  /** Its effects on every project. */
  allEffects: readonly Effect[];
  /** The files that the call would change, grouped by the state that the checkout would be in by then. */
  changes(): Promise<ChangeSet[]>;
  /** The changes to files of these classes in a git checkout, apart from those that resolve a conflict. */
  changesTo(...classes: FileClass[]): Promise<Required<ChangeSet>[]>;
  /** Each effect on the repository, with the checkout as it would be by then. */
  gitSteps(): Promise<GitStep[]>;
  pushes(): Promise<PushPlan[]>;
  /** The files that the call would delete, overwrite or discard while git holds no copy. */
  losses(): Promise<Loss[]>;
  /** The project's checks, and what strut has recorded of them. */
  checks: Checks;
  /** The tasks that this session and others hold. */
  claims: SessionClaims;
  /** The workflow that is running in this project. */
  workflow(): Promise<ActiveRun | undefined>;
}

export interface CheckContext<Options = unknown> extends GateContext {
  options: Options;
  /** What the gates before this one have found in this project, apart from what is waived. */
  earlierFindings?: readonly GateFinding[];
}

export interface AfterContext<Options = unknown> extends CheckContext<Options> {
  verdict: Verdict;
  audit(entry: AuditEntry): Promise<void>;
  /** Adds to what the model is told. */
  tell(text: string): void;
  /** Adds to what the person is told. */
  notify(text: string): void;
  /** Runs work that only keeps records. A tool call that passes does not wait for it, so files may change meanwhile. */
  later(work: () => Promise<void>): Promise<void>;
  dryRun: DryRun;
}

/** Gives the verdict on an event that does not really happen. */
export type DryRun = (event: HookEvent) => Promise<Verdict>;

/** A place in the repository that `strut ci` reports a finding at. */
export interface FindingLocation {
  /** From the project root. */
  path?: string;
  line?: number;
  /** Set for a find in history, which may no longer be in the file. */
  commit?: string;
  /** The fingerprint of the secret at this place. */
  fingerprint?: string;
  /** What is wrong at this one place, if the finding has several. */
  problem?: string;
}

export interface Finding extends Problem {
  /** Lets other code recognise this finding, whatever its wording. */
  code?: string;
  places?: FindingLocation[];
  /** Put the call to the person instead of refusing it. */
  ask?: boolean;
  /** Let the call pass with a warning, whatever the gate's mode. */
  warn?: boolean;
  /** The effect of following `next`. Later gates give their advice as if it had happened. */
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
  /** The findings that a waiver lets pass. */
  waived: GateFinding[];
  /** What gates have to tell the model, apart from findings. */
  notes: string[];
  /** The errors of users' modules, whether or not they hold up this call. */
  moduleErrors?: string[];
  /** PostToolUse: what the model is to get in place of the tool's result. */
  output?: object;
  /** Milliseconds that each gate took. */
  timings: Record<string, number>;
}

/** A call that a gate must object to. `strut doctor` makes it in a scratch repository, to show the gate at work. */
export interface GateProbe<Options = unknown> {
  /** Follows "refuses" in the doctor's report. */
  description: string;
  /** How far the work in that repository has got. src/commands/doctor/scenario.ts builds each stage. */
  stage: 'on main' | 'new branch' | 'spec and test' | 'source written' | 'committed' | 'verified';
  /** A line of shell to run there first. */
  setUp?: string;
  options?: Partial<Options>;
  call: { bash: string } | { write: string; content?: string } | { stop: string };
  /** Files that satisfy the gate. They are written afterwards, so that honest work passes later on. */
  fix?: Record<string, string>;
}

type Findings = Finding | Finding[] | undefined;

export interface GateDefinition<Options = unknown> {
  id: string;
  description: string;
  on: readonly EventName[] | 'every event';
  /** The mode where policy sets none; `block` if left out. */
  mode?: Mode;
  /** A guard prevents harm rather than keeping order, so it stays on under `strut off` and a broken or untrusted policy. */
  guard?: boolean;
  /** It keeps work in order, so it does not apply before the first commit, or in a repository that is no software project. */
  keepsOrder?: boolean;
  /** A JSON Schema for each option. Its `default` is the value where policy sets none. */
  options?: { [Name in keyof Options]: { default: Options[Name]; description: string; [keyword: string]: unknown } };
  /**
   * What `strut ci` shows the gate: the range's net change as one commit, the same but only for commits made on the
   * base's own branch, or a push of each commit. Git hooks run these gates too. `false` is for a gate that needs a session.
   */
  ci?: 'net change' | 'direct commits' | 'each commit' | false;
  /** Options that replace the policy's in `strut ci`. */
  ciOptions?: Partial<Options>;
  probe?: GateProbe<Options>;
  /** Acts on a real event before any gate checks it, whatever the gate's mode. */
  before?(event: HookEvent, workspace: ProjectFinder): Promise<void>;
  /** Finds what is wrong with the event. It must change nothing, because dry runs call it too. */
  check?(context: CheckContext<Options>): Promise<Findings> | Findings;
  /** Acts on a real event once its verdict is final. */
  after?(context: AfterContext<Options>): Promise<void>;
  /** Absent for a built-in gate. */
  custom?: CustomGateInfo;
}

/** Where a gate that a user added comes from. */
export interface CustomGateInfo {
  kind: 'rule' | 'module';
  scope: 'global' | 'project';
  /** This and the rest are for modules only. */
  file?: string;
  /** It is not loaded, because no person has trusted the project as it is now. */
  untrusted?: boolean;
  /** Why it did not load. */
  fault?: string;
}

/** A built-in gate that can refuse has to say how `strut ci` and `strut doctor` use it, so that neither skips it in silence. */
type BuiltInGate<Options> = GateDefinition<Options> &
  ({ check?: undefined } | Required<Pick<GateDefinition<Options>, 'ci' | 'probe'>>);

export const defineGate = <Options = unknown>(gate: BuiltInGate<Options>): GateDefinition<Options> => gate;

export const refuse = (problem: string, next: string, more?: Omit<Finding, keyof Problem>): Finding => ({
  problem,
  next,
  ...more,
});
