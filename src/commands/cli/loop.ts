import { Option } from 'commander';
import { builtInGates } from '../../../modules/index.ts';
import { type AgentRunner, createHeadlessRunner } from '../../hook/claude-code/headless.ts';
import { BadInput } from '../../shared/errors.ts';
import { formatColumns, terminalSafe } from '../../shared/text.ts';
import { agentCommandPrefixes } from '../driver/project-commands.ts';
import { type LoopOptions, listLoops, type ResumeDecision, resumeLoop, startLoop } from '../loop/loop.ts';
import type { LoopSummary } from '../loop/summary.ts';
import { type AddCommand, jsonCommand, type Terminal } from './command.ts';
import type { Paint, Style } from './frame/colour.ts';
import { createStepServices } from './step-services.ts';

type Options = ResumeDecision & { resume?: string | true; list?: boolean };

const HEADINGS: Record<LoopSummary['state'], [Style | undefined, string]> = {
  finished: ['good', 'Finished'],
  waiting: ['warn', 'Waiting for you'],
  halted: ['bad', 'Halted'],
  stopped: ['warn', 'Stopped'],
  running: [undefined, 'Running'],
};

function renderSummary({ id, state, why, branch, worktree, usd, report, resume }: LoopSummary, paint: Paint): string {
  const asksPerson = state === 'waiting' || state === 'halted';
  const rows = [
    ['Branch', `${branch}, in ${worktree}`],
    ['Cost', `$${usd.toFixed(2)}`],
    ...(asksPerson ? [['To reject', `strut loop --resume ${id} --reject 'WHAT MUST CHANGE'`]] : []),
    ...(resume ? [['To go on', resume]] : []),
    ['Report', report],
  ];
  return `\n${paint(...HEADINGS[state])}: ${why.split('\n').map(terminalSafe).join('\n')}\n${formatColumns(rows)}`;
}

const renderList = (loops: LoopSummary[]) =>
  formatColumns(loops.map(({ id, state, usd, branch }) => [id, state, `$${usd.toFixed(2)}`, branch])) ||
  'No loop has run here.';

/** Progress goes to standard error. Ctrl-C ends the child processes, and the loop then writes its report. */
export function createLoopOptions(runAgent: AgentRunner, terminal: Terminal): LoopOptions {
  const signal = terminal.catchInterrupt();
  const progress = (line: string) => void terminal.stderr.write(`${line}\n`);
  const loadGates = async () => builtInGates;
  return { runAgent, signal, progress, tools: { ...createStepServices(loadGates, () => {}), signal } };
}

export const addLoopCommand: AddCommand = (program, cli) =>
  jsonCommand(program, 'loop', 'take a folder of SPEC, PRD and ADR files to a draft pull request, unattended')
    .argument('[spec-dir]', 'its path, or its name under loop.spec_dir')
    .option('--resume [id]', 'continue an unfinished loop')
    .addOption(new Option('--approve', 'with --resume: approve, or clear a halt (human-only)').conflicts('reject'))
    .option('--reject <reason>', 'with --resume: send it back, with what must change (human-only)')
    .option('--list', 'list the loops that were started here')
    .action(async (dir: string | undefined, options: Options) => {
      const { resume, list, approve, reject } = options;
      const project = await cli.workspace.currentProject();
      if (list) return cli.report(listLoops(project), renderList);
      if (!resume && (!dir || approve || reject))
        throw new BadInput('Give a folder of documents, --resume or --list. See `strut loop --help`.');
      const commandsIn = async (root: string) => agentCommandPrefixes(await cli.workspace.reopen({ root }));
      const loopOptions = createLoopOptions(createHeadlessRunner(cli.workspace.caller.env, commandsIn), cli.terminal);
      const summary = await (resume
        ? resumeLoop(project, resume === true ? dir : resume, options, loopOptions)
        : startLoop(project, dir as string, loopOptions));
      cli.report(summary, renderSummary);
      if (summary.state !== 'finished') cli.exitWith(1);
    });
