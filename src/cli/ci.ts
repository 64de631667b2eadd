import { Option } from 'commander';
import { modules } from '../../modules/index.ts';
import type { RangeOptions } from '../range/ci.ts';
import { FORMATS } from '../range/formats.ts';
import type { AddCommand } from './command.ts';

export const addCi: AddCommand = (program, { workspace, print, exitWith }) =>
  program
    .command('ci')
    .description("judge the commits from a base to HEAD, by the base's policy")
    .requiredOption('--base <ref>', 'the branch that the work goes into, such as origin/main')
    .option('--branch <name>', "the work's branch, if neither the CI service nor HEAD tells it")
    .option('--trust-base', "run the base's modules without `strut trust`")
    .addOption(new Option('--format <format>', 'what to print').choices(Object.keys(FORMATS)).default('text'))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .action(async (options: RangeOptions & { format: keyof typeof FORMATS }) => {
      const report = await (await import('../range/ci.ts')).judgeRange(workspace, options, modules);
      print(FORMATS[options.format](report));
      if (!report.passed) exitWith(1);
    });
