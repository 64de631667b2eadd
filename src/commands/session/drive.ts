// `/run-strut`: checks that a run could finish, starts it, and drives it with the client's own agents.

import { builtInGates } from '../../../modules/index.ts';
import type { AgentRunner } from '../../hook/claude-code/headless.ts';
import type { Project } from '../../project/project.ts';
import { errorMessage, Refused } from '../../shared/errors.ts';
import { formatProblem } from '../../shared/problem.ts';
import { formatDuration, terminalSafeLines } from '../../shared/text.ts';
import { type ActiveRun, loadActiveRun } from '../../workflow/active-run.ts';
import { checkBaseline } from '../../workflow/checks/base-notices.ts';
import { Checks } from '../../workflow/checks/checks.ts';
import { findWorkflow } from '../../workflow/definition/catalog.ts';
import type { Workflow, WorkflowStep } from '../../workflow/definition/workflow.ts';
import { describeExclusions } from '../../workflow/exclusions.ts';
import { FULL } from '../../workflow/machine/short-path.ts';
import { resetRun, startRun } from '../../workflow/run-operations.ts';
import { isBeingDriven, readLatestRun } from '../../workflow/workflow-run.ts';
import { createStepServices } from '../cli/step-services.ts';
import { DRIVEN_ELSEWHERE, Driver } from '../driver/driver.ts';
import type { DriverResult } from '../driver/journal.ts';
import { pullRequestProblems } from '../driver/preflight.ts';
import type { Client } from './channel.ts';
import { RunPermissions } from './permissions.ts';
import type { DriveOptions, Outcome } from './protocol.ts';
import { PIPELINE, sessionJournal, sessionView } from './view.ts';

const NOT_STARTED = 'No run was started, and nothing was spent.';

/** The driver's second way to run an agent: as a subagent of the person's session. */
const createSessionRunner =
  (client: Client): AgentRunner =>
  async ({ signal, budgetUsd: _, ...job }) => {
    const stop = () => void client.stopAgent().catch(() => {});
    signal.addEventListener('abort', stop);
    try {
      return await client.runAgent(job);
    } catch (error) {
      return { usd: 0, models: [], failure: errorMessage(error) };
    } finally {
      signal.removeEventListener('abort', stop);
    }
  };

export class SessionDriver {
  readonly #permissions: RunPermissions;

  constructor(
    /** As the person, who may discard a run. */
    private readonly asPerson: Project,
    /** For all that can reach the project's code. */
    private readonly project: Project,
    private readonly client: Client,
    private readonly signal: AbortSignal,
    allowed: string[],
  ) {
    this.#permissions = new RunPermissions(client, allowed);
  }

  async run(options: DriveOptions): Promise<Outcome> {
    const { client, signal } = this;
    if (options.change && !(await this.#start(options))) return { message: NOT_STARTED };
    const project = await this.#reopen();
    await (await loadActiveRun(project))?.resume();
    const journal = sessionJournal(project);
    await journal.add({ type: 'start', pid: process.pid });
    const result = await new Driver(project, {
      journal,
      signal,
      runAgent: createSessionRunner(client),
      // The client has retried already, and a person who stops an agent does not want it started again.
      retrySeconds: [],
      tools: {
        ...createStepServices(
          async () => builtInGates,
          () => {},
        ),
        signal,
      },
      progress: (line) => void this.#say(line),
      onWork: async (activeRun) => client.show(await sessionView(project, activeRun)),
      refuseActions: async ({ currentStep, stored }) =>
        this.#permissions.refusal(await this.#reopen(), currentStep, stored.workflow.steps),
    }).run();
    return { message: terminalSafeLines(await this.#describe(result, journal.costUsd)) };
  }

  #reopen(): Promise<Project> {
    return this.project.workspace.reopen(this.project);
  }

  #say(text: string): Promise<void> {
    return this.client.say(terminalSafeLines(text)).catch(() => {});
  }

  async #chooses(question: string, wanted: string, other: string): Promise<boolean> {
    return (await this.client.ask(question, [other, wanted])) === wanted;
  }

  async #goesOnDespite(problems: string[]): Promise<boolean> {
    for (const problem of problems) await this.#say(problem);
    return (
      !problems.length ||
      this.#chooses('The run could not finish as things are. Start it anyway?', 'Start anyway', 'Cancel')
    );
  }

  /** Tells the person what is wrong before any agent runs. Resolves to whether to start. */
  async #preflight({ steps }: Workflow): Promise<boolean> {
    const { project, signal } = this;
    const opensPullRequest = steps.some(({ run }) => [run].flat().includes('open-pr'));
    const denied = await this.#permissions.denied(project, steps);
    const hasTests = (await new Checks(project).commandsFor('test')).length > 0;
    const problems = [
      ...(opensPullRequest ? await pullRequestProblems(project) : []),
      ...denied.map((command) => `Your permission rules deny \`${command}\`.`),
      ...(hasTests ? [] : (await new Checks(project).problems(['test'])).map(formatProblem)),
    ];
    if (!(await this.#goesOnDespite(problems)) || !(await this.#permissions.requestForRun(project, steps)))
      return false;
    const baselineStep = {
      id: 'baseline',
      run: 'checks',
      completion: { require_checks: ['test'] },
    } satisfies WorkflowStep;
    if (!hasTests || (await this.#permissions.refusal(project, baselineStep, steps))) return true;
    await this.#say('Running the tests, to see which fail before any change.');
    const baseline = await checkBaseline(project, { signal });
    for (const notice of baseline.notices) await this.#say(notice);
    return !signal.aborted && this.#goesOnDespite(baseline.problems);
  }

  async #start({ change, step, full }: DriveOptions): Promise<boolean> {
    const found = findWorkflow(this.project, PIPELINE);
    const earlier = await loadActiveRun(this.project);
    if (earlier && !(await this.#mayDiscard(earlier))) return false;
    if (!(await this.#preflight(found.workflow))) return false;
    if (earlier) await resetRun(this.asPerson);
    await startRun(await this.#reopen(), { ...found, change, stepwise: step }, full ? [FULL] : undefined);
    const { excluded = [] } = readLatestRun(this.project) ?? {};
    if (excluded.length) await this.#say(describeExclusions(excluded));
    return true;
  }

  #mayDiscard({ name, step, stored }: ActiveRun): Promise<boolean> {
    if (isBeingDriven(stored)) throw new Refused(DRIVEN_ELSEWHERE);
    const question = `Workflow ${name} is under way here, at step ${step.id}. Discard that run? Its files stay.`;
    return this.#chooses(question, 'Discard it', 'Keep it');
  }

  async #describe({ state, why }: DriverResult, usd: number): Promise<string> {
    const project = await this.#reopen();
    const { startedAt = Date.now(), visits = [] } = readLatestRun(project)?.state ?? {};
    const link = visits.findLast(({ result }) => result?.startsWith('https://'))?.result;
    const typed = 'type `strut approve` or `strut reject --reason …`';
    if (state === 'finished')
      return `Finished in ${formatDuration(Date.now() - startedAt)}, for $${usd.toFixed(2)}. ${link ?? why}`;
    if (state === 'stopped') return `${why}\n/run-strut resumes the run.`;
    if (why.startsWith('QUESTION:')) return `${why}\nPress 1 to answer, or type \`strut reject --reason YOUR ANSWER\`.`;
    if (state === 'halted') return `${why}\nPress 1 to answer, or ${typed}.`;
    const { title } = (await sessionView(project)).run?.decision ?? {};
    return `${[`Waiting for you: ${title ?? why}.`, link].filter(Boolean).join(' ')}\nPress 1 to read it, or ${typed}.`;
  }
}
