import assert from 'node:assert';
import { taskList } from '../calls.ts';
import { coldHome, strut } from '../homes.ts';
import type { Lab } from '../lab.ts';
import { type Case, takeTurns } from '../measure.ts';
import { counted, type Row } from '../table.ts';

export async function tasks(lab: Lab): Promise<Row[]> {
  const home = await coldHome(lab);
  const next = (count: number): Case => {
    const cwd = lab.project().commit({ 'TODO.md': taskList(count) }).dir;
    let pid: string;
    return {
      name: `\`strut tasks next\`, ${counted(count)} tasks`,
      before: () => (pid = lab.clientPid()),
      async run(round) {
        const printed = await strut(['tasks', 'next', '--json', '--session', `s${pid}`, '--pid', pid], { home, cwd });
        assert.equal(Number(JSON.parse(printed).task.slice(1)), round + 1);
      },
    };
  };
  const against = next(lab.size(1000, 10));
  return takeTurns(lab, 7, [against, { ...next(lab.size(10_000, 100)), against, most: 12 }]);
}
