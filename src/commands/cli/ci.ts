import { Option } from 'commander';
import { builtInGates } from '../../../modules/index.ts';
import { terminalSafe } from '../../shared/text.ts';
import type { RangeOptions } from '../ci/ci.ts';
import { CI_FORMATTERS } from '../ci/formats.ts';
import type { AddCommand } from './command.ts';

type Options = Omit<RangeOptions, 'prove'> & { prove?: boolean; format: keyof typeof CI_FORMATTERS };

export const addCiCommand: AddCommand = (program, { workspace, terminal, print, exitWith }) =>
  program
    .command('ci')
    .description("check the commits from a base to HEAD, under the base's policy")
    .requiredOption('--base <ref>', 'the branch that the work goes into, such as origin/main')
    .option('--branch <name>', 'the branch being checked, if neither the CI service nor HEAD names it')
    .option('--trust-base', "run the base's modules without `strut trust`")
    .option('--prove', "also prove HEAD against the base, which runs the project's tests")
    .addOption(new Option('--format <format>', 'what to print').choices(Object.keys(CI_FORMATTERS)).default('text'))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .action(async (options: Options) => {
      const onProgress = (text: string) => void terminal.stderr.write(`[proof] ${terminalSafe(text)}\n`);
      const prove = options.prove ? { onProgress, signal: terminal.catchInterrupt() } : undefined;
      const report = await (await import('../ci/ci.ts')).checkRange(workspace, { ...options, prove }, builtInGates);
      print(CI_FORMATTERS[options.format](report));
      if (!report.passed) exitWith(1);
    });
