// The checks that the agent ran by itself and that passed. They are weaker evidence than strut's own runs, which record
// each test's result, so only this gate takes them.

import { join } from 'node:path';
import { isFileEffect } from '../../src/effects/effect.ts';
import type { GateContext } from '../../src/engine/gate.ts';
import { postCheckNotes } from '../../src/engine/post-check/post-check.ts';
import type { CheckKind } from '../../src/project/policy/checks-schema.ts';
import type { Project, ProjectFinder } from '../../src/project/project.ts';
import { SessionNotes } from '../../src/project/store/session-notes.ts';
import { shortHash } from '../../src/shared/hash.ts';
import { getOrCompute } from '../../src/shared/lazy.ts';
import { sample } from '../../src/shared/text.ts';
import { Checks } from '../../src/workflow/checks/checks.ts';
import { isRunOf, type Step, stepsOf, withParts } from './check-forms.ts';
import { type LineCommand, readCommandLine } from './command-line.ts';
import { plainForm, toolOf } from './same-command.ts';
import { writtenSince } from './turn-activity.ts';

/** End-to-end tests are slow, and are for `e2e-merge` to ask for. */
export const STOP_CHECKS = ['fmt', 'lint', 'typecheck', 'test', 'build', 'securityscan'] as const;

/** Only a call with such a program starts strut again when it ends. */
const MAY_BE_CHECK =
  /^(?!git |gh |strut).*?(\b(py\.?test|vitest|jest|mocha|ava|rspec|phpunit|tox|tsc|eslint|biome|prettier|ruff|mypy|rubocop|clippy|vet)\b|[ /:-](t|tests?|check|lint|typecheck|build)\b)/;
/** These may follow a check in its line, since they leave the files as it saw them. */
const KEEPS_FILES =
  /^(cd|echo|printf|true|tail|head|cat|tee|grep|wc|ls|git (status|diff|log|add|commit|push)|gh pr)( |$)/;

/** A call that is running. Commands are kept as hashes, since one may hold a secret. */
interface StartedRun {
  name: string;
  time: number;
  /** Each program in order: the hash of its words, and its folder. */
  programs: { key: string; folder: string }[];
  /** What the line itself writes before its first check. */
  edited: string[];
}

/** One command of a check, as the agent last ran it. */
interface OwnRun {
  time: number;
  codeHash: string;
  /** Why it does not count. */
  doubt?: string;
}

const FAILED = 'it failed';
const PARTIAL = 'it was not the whole test command, plain and in its own folder';

const stepKey = ({ folder, form }: Step) => shortHash(`${folder}\0${form}`);

const stepsOfCheck = async ({ root }: Project, checks: Checks, verb: CheckKind): Promise<Step[]> =>
  (await checks.commandsFor(verb)).flatMap(({ command, folder }) => stepsOf(command, join(root, folder)));

const wordsKey = (words: string[]) => shortHash(words.join('\0'));

/** Prose may be written after the tests have run. */
const hashOfCode = (checks: Checks, { classOf }: Project) =>
  checks.codeHashWithout((path) => /\.(md|rst|adoc)$/i.test(path) && classOf(path) === 'docs');

function bashLine({ event }: GateContext): string | undefined {
  const [action] = event.tool?.actions ?? [];
  return action?.type === 'shell' && action.dialect === 'bash' ? action.command : undefined;
}

export class OwnRuns {
  readonly #started: SessionNotes<StartedRun>;
  readonly #finished: SessionNotes<OwnRun>;
  readonly #checks = new Map<Project, Checks>();

  constructor(
    private readonly workspace: ProjectFinder,
    session = '',
  ) {
    this.#started = postCheckNotes(workspace, session);
    // Apart from the turn's notes, because a pass holds for as long as the code stays the same.
    this.#finished = new SessionNotes(workspace.store.dir, 'turns', `runs-${session}`);
  }

  /** Before a call. It starts no process: the code is hashed only once the call has ended. */
  start(context: GateContext): void {
    const { event, allEffects, project } = context;
    if (!event.tool?.callId || !bashLine(context)) return;
    const isCheck = (line: string) => MAY_BE_CHECK.test(line) || line === `${project.policy.checks.test}`.trim();
    const first = allEffects.findIndex((it) => it.kind === 'run' && it.opaque && isCheck(it.argv.join(' ')));
    if (first < 0) return;
    const programs = allEffects.flatMap((it) => (it.kind === 'run' ? { key: wordsKey(it.argv), folder: it.path } : []));
    const edited = allEffects
      .slice(0, first)
      .filter(isFileEffect)
      .map(({ path }) => path);
    const name = `run-${shortHash(event.tool.callId)}`;
    this.#started.add(name, { name, time: Date.now(), programs, edited });
  }

  /** After a call, whether it succeeded or not. */
  async finish(context: GateContext): Promise<void> {
    const { name, tool } = context.event;
    const started = tool?.callId ? this.#started.read(`run-${shortHash(tool.callId)}`) : undefined;
    if (!started) return;
    this.#started.remove(started.name);
    const unconfirmed = tool?.exitedWithZero ? undefined : 'the client did not report exit code 0 for it';
    let lineDoubt = name === 'PostToolUse' ? unconfirmed : FAILED;
    const seen = new Set<string>();
    // Backwards, since what a command does to the files matters to the checks before it.
    for (const command of readCommandLine(bashLine(context) ?? '').reverse()) {
      if (KEEPS_FILES.test(command.words.join(' '))) continue;
      const index = started.programs.findLastIndex(({ key }) => key === wordsKey(command.words));
      const folder = index < 0 ? undefined : started.programs.splice(index)[0]?.folder;
      const doubt = name === 'PostToolUse' ? (command.doubt ?? lineDoubt) : lineDoubt;
      const isCheck = folder && (await this.#record({ ...command, doubt }, folder, started, seen));
      if (!isCheck) lineDoubt ??= 'a later command in its line may have changed the code';
    }
  }

  /** Resolves to whether the command is a step of some check. */
  async #record(command: LineCommand, folder: string, started: StartedRun, seen: Set<string>): Promise<boolean> {
    const project = await this.workspace.projectAt(folder);
    const checks = getOrCompute(this.#checks, project, () => new Checks(project));
    const form = plainForm(command);
    const save = (key: string, run: OwnRun) => {
      if (seen.has(key)) return;
      seen.add(key);
      this.#finished.remove(key);
      this.#finished.add(key, run);
    };
    const steps: Step[] = [];
    for (const verb of STOP_CHECKS)
      for (const step of withParts(await stepsOfCheck(project, checks, verb)))
        if (await isRunOf(step, folder, form, project)) steps.push(step);
    const isTestRun = withParts(await stepsOfCheck(project, checks, 'test')).some(
      (step) => toolOf(step.form) === toolOf(form),
    );
    const isWritten = (path: string) =>
      ['source', 'test'].includes(project.classOf(path)) && !started.edited.includes(join(project.root, path));
    const written = steps.length && !command.doubt ? (await writtenSince(project, started.time)).filter(isWritten) : [];
    const doubt = written.length ? `${sample(written)} changed while it ran` : command.doubt;
    const run = { time: Date.now(), codeHash: await hashOfCode(checks, project), doubt };
    // A run whose result was hidden takes nothing from an earlier pass, but a failure does.
    for (const step of !doubt || doubt === FAILED ? steps : []) save(stepKey(step), run);
    if (isTestRun) save(project.root, steps.length ? run : { ...run, doubt: PARTIAL });
    return steps.length > 0;
  }

  /** Whether every command of the check has passed on the code as it is, later than `since`. */
  async havePassed(project: Project, checks: Checks, verb: CheckKind, since = 0): Promise<boolean> {
    const codeHash = await hashOfCode(checks, project);
    const allPassed = (steps: Step[]): boolean =>
      steps.length > 0 &&
      steps.every((step) => {
        const run = this.#finished.read(stepKey(step));
        return (run?.codeHash === codeHash && !run.doubt && run.time > since) || allPassed(step.parts);
      });
    const commands = await checks.commandsFor(verb);
    return commands.every(({ command, folder }) => allPassed(stepsOf(command, join(project.root, folder))));
  }

  /** Why the agent's last run of the tests, if it made one, is not enough. */
  async shortfall(project: Project, checks: Checks): Promise<string | undefined> {
    const run = this.#finished.read(project.root);
    if (!run) return undefined;
    return run.codeHash === (await hashOfCode(checks, project)) ? (run.doubt ?? PARTIAL) : 'the code has changed since';
  }

  /** A call that the person declined never ends, and its note would start strut after every later call. */
  forgetStarted(): void {
    for (const { note } of this.#started.all()) if (note.programs) this.#started.remove(note.name);
  }

  endSession(): void {
    this.#finished.clear();
  }
}
