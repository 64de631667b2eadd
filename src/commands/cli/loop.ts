import { Option } from 'commander';
import { builtInGates } from '../../../modules/index.ts';
import { type AgentRunner, createHeadlessRunner } from '../../hook/claude-code/headless.ts';
import { BadInput } from '../../shared/errors.ts';
import { formatColumns, terminalSafe } from '../../shared/text.ts';
import {
  type LoopOptions,
  type LoopSummary,
  listLoops,
  type ResumeDecision,
  resumeLoop,
  startLoop,
} from '../loop/loop.ts';
import type { AddCommand, Terminal } from './command.ts';
import { createStepServices } from './step-services.ts';

type Options = ResumeDecision & { resume?: string | true; list?: boolean; json?: boolean };

const HEADINGS = {
  finished: 'Finished',
  waiting: 'Waiting for you',
  halted: 'Halted',
  stopped: 'Stopped',
  running: 'Running',
};

function endingText({ id, state, why, branch, worktree, usd, report, resume }: LoopSummary): string {
  const asksPerson = state === 'waiting' || state === 'halted';
  const rows = [
    ['Branch', `${branch}, in ${worktree}`],
    ['Cost', `$${usd.toFixed(2)}`],
    ...(asksPerson ? [['To object', `strut loop --resume ${id} --reject 'WHAT MUST CHANGE'`]] : []),
    ...(resume ? [['To go on', resume]] : []),
    ['Report', report],
  ];
  return `\n${HEADINGS[state]}: ${why.split('\n').map(terminalSafe).join('\n')}\n${formatColumns(rows)}`;
}

const listText = (loops: LoopSummary[]) =>
  formatColumns(loops.map(({ id, state, usd, branch }) => [id, state, `$${usd.toFixed(2)}`, branch])) ||
  'No loop has run here.';

/** Progress goes to standard error. Ctrl-C ends the children, and the loop then writes its report. */
export function createLoopOptions(runAgent: AgentRunner, terminal: Terminal): LoopOptions {
  const signal = terminal.catchInterrupt();
  const progress = (line: string) => void terminal.stderr.write(`${line}\n`);
  return {
    runAgent,
    signal,
    progress,
    tools: {
      ...createStepServices(
        async () => builtInGates,
        () => {},
      ),
      signal,
    },
  };
}

export const addLoopCommand: AddCommand = (program, cli) =>
  program
    .command('loop')
    .description('take a folder of SPEC, PRD and ADR files to a draft pull request, unattended')
    .argument('[spec-dir]', 'its path, or its name under loop.spec_dir')
    .option('--resume [id]', 'go on with a loop that is not finished')
    .addOption(
      new Option('--approve', "with --resume: approve what it waits on, or lift its halt (a person's)").conflicts(
        'reject',
      ),
    )
    .option('--reject <reason>', "with --resume: send it back, with what must change (a person's)")
    .option('--list', 'list the loops that were started here')
    .option('--json', 'print JSON')
    .action(async (dir: string | undefined, options: Options) => {
      const { resume, list, approve, reject } = options;
      const project = await cli.workspace.currentProject();
      if (list) return cli.report(options, listLoops(project), listText);
      if (!resume && (!dir || approve || reject))
        throw new BadInput('Give a folder of documents, --resume or --list. See `strut loop --help`.');
      const means = createLoopOptions(createHeadlessRunner(cli.workspace.caller.env), cli.terminal);
      const summary = await (resume
        ? resumeLoop(project, resume === true ? dir : resume, options, means)
        : startLoop(project, dir as string, means));
      cli.report(options, summary, endingText);
      if (summary.state !== 'finished') cli.exitWith(1);
    });
