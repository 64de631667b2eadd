import { readFileSync, writeSync } from 'node:fs';
import writeAtomically from 'write-file-atomic';
import { parseTaskList } from '../../project/repo/tasks/task-list.ts';
import { BadInput } from '../../shared/errors.ts';
import { withOpenFile } from '../../shared/files.ts';

/** Ticks a task's checkbox and changes no other byte of the file. The caller must hold the claims lock. */
export function markTaskDone(file: string, id: string): void {
  const bytes = readFileSync(file);
  const task = parseTaskList(bytes, file).find((it) => it.id === id);
  if (!task) throw new BadInput(`${file} no longer has the task ${id}.`);
  if (task.state === 'done') return;
  const { start, end } = task.checkbox;
  if (end - start !== 1) {
    writeAtomically.sync(file, Buffer.concat([bytes.subarray(0, start), Buffer.from('x'), bytes.subarray(end)]));
    return;
  }
  // Writing one byte in place is safe against a crash, and keeps what an editor saves elsewhere in the file.
  withOpenFile(file, 'r+', (fd) => writeSync(fd, 'x', start));
}
