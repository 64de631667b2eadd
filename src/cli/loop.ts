import { Option } from 'commander';
import { modules } from '../../modules/index.ts';
import { BadInput } from '../base/errors.ts';
import { columns, inert } from '../base/text.ts';
import { headless, type Performer } from '../client/headless.ts';
import { type Answer, type LoopSummary, listLoops, type Means, resumeLoop, startLoop } from '../loop/loop.ts';
import { toolsOf } from '../pipeline/tools.ts';
import type { AddCommand } from './command.ts';

type Options = Answer & { resume?: string | true; list?: boolean; json?: boolean };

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
  return `\n${HEADINGS[state]}: ${why.split('\n').map(inert).join('\n')}\n${columns(rows)}`;
}

const listText = (loops: LoopSummary[]) =>
  columns(loops.map(({ id, state, usd, branch }) => [id, state, `$${usd.toFixed(2)}`, branch])) ||
  'No loop has run here.';

/** Progress goes to standard error. Ctrl-C ends the children, and the loop then writes its report. */
export function meansOf(perform: Performer): Means {
  const interrupt = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => interrupt.abort());
  const { signal } = interrupt;
  const progress = (line: string) => void process.stderr.write(`${line}\n`);
  return {
    perform,
    signal,
    progress,
    tools: {
      ...toolsOf(
        async () => modules,
        () => {},
      ),
      signal,
    },
  };
}

export const addLoop: AddCommand = (program, cli) =>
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
      const project = await cli.workspace.here();
      if (list) return cli.report(options, listLoops(project), listText);
      if (!resume && (!dir || approve || reject))
        throw new BadInput('Give a folder of documents, --resume or --list. See `strut loop --help`.');
      const means = meansOf(headless(cli.workspace.caller.env));
      const summary = await (resume
        ? resumeLoop(project, resume === true ? dir : resume, options, means)
        : startLoop(project, dir as string, means));
      cli.report(options, summary, endingText);
      if (summary.state !== 'finished') cli.exitWith(1);
    });
