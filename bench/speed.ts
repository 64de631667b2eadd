// Times this checkout's build beside an empty Node hook and cc-safety-net, and prints one Markdown table.
// Usage: npm run bench -- [--only WORD]... [--quick]
import { Command, Option } from 'commander';
import { errorMessage } from '../src/shared/errors.ts';
import { BenchContext } from './speed/context.ts';
import { cli } from './speed/groups/cli.ts';
import { client } from './speed/groups/client.ts';
import { hooks } from './speed/groups/hooks.ts';
import { masking } from './speed/groups/masking.ts';
import { memory } from './speed/groups/memory.ts';
import { repos } from './speed/groups/repos.ts';
import { store } from './speed/groups/store.ts';
import { tabs } from './speed/groups/tabs.ts';
import { tasks } from './speed/groups/tasks.ts';
import { writes } from './speed/groups/writes.ts';
import { heading, line } from './speed/table.ts';

const GROUPS = { hooks, client, cli, writes, repos, store, tabs, tasks, masking, memory };

const { only, quick } = new Command('npm run bench --')
  .addOption(new Option('--only <group...>', 'run only these groups').choices(Object.keys(GROUPS)))
  .option('--quick', 'small sizes and few rounds: shows that it works, and judges no target', false)
  .parse()
  .opts<{ only?: string[]; quick: boolean }>();

const interruption = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interruption.abort());

console.log(heading());
for (const [name, measure] of Object.entries(GROUPS)) {
  if (interruption.signal.aborted || (only && !only.includes(name))) continue;
  const bench = new BenchContext(quick, interruption.signal);
  try {
    for (const row of await measure(bench)) console.log(line(name, row, quick));
  } catch (error) {
    console.error(`${name} was not measured: ${errorMessage(error)}`);
    process.exitCode = 1;
  } finally {
    await bench.close();
  }
}
