import assert from 'node:assert';
import { taskList } from '../calls.ts';
import type { BenchContext } from '../context.ts';
import { coldHome, strut } from '../homes.ts';
import { type Case, measureInTurns } from '../measure.ts';
import { formatCount, type Row } from '../table.ts';

export async function tasks(bench: BenchContext): Promise<Row[]> {
  const home = await coldHome(bench);
  const next = (count: number): Case => {
    const cwd = bench.project().commit({ 'TODO.md': taskList(count) }).dir;
    let pid: string;
    return {
      name: `\`strut tasks next\`, ${formatCount(count)} tasks`,
      before: () => (pid = bench.clientPid()),
      async run(round) {
        const printed = await strut(['tasks', 'next', '--json', '--session', `s${pid}`, '--pid', pid], { home, cwd });
        assert.equal(Number(JSON.parse(printed).task.slice(1)), round + 1);
      },
    };
  };
  const reference = next(bench.size(1000, 10));
  return measureInTurns(bench, 7, [reference, { ...next(bench.size(10_000, 100)), reference, maxRatio: 12 }]);
}
