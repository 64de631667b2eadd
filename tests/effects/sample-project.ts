import { join } from 'node:path';
import type { Effect } from '../../src/effects/effect.ts';
import { effectsOf } from '../../src/effects/effects-of.ts';
import { relativePosixPath } from '../../src/shared/files.ts';
import { Repo } from '../support/repo.ts';
import { scratchDir } from '../support/scratch.ts';

const FILES = { 'src/a.js': 'a\n', 'src/b.js': 'b\n', 'src/lib/c.js': 'c\n', 'src/x.log': '', '.env': 'A=1\n' };

/** A small project, with helpers that say what a command would do in it. No command runs, so tests can share one. */
export function sampleProject(dialect: 'bash' | 'powershell') {
  const { dir } = new Repo(join(scratchDir(), 'shop')).init().put(FILES);
  const environment = { cwd: dir, env: { HOME: join(dir, 'home') }, worktreeAt: () => undefined };
  const effects = (command: string) => effectsOf({ type: 'shell', dialect, command }, environment);
  const describe = (effect: Effect) => {
    const path = relativePosixPath(dir, effect.path);
    if (effect.kind === 'run' || (effect.kind === 'read' && effect.unseen)) return [];
    if (effect.kind === 'move') return `move ${relativePosixPath(dir, effect.from)} ${path}`;
    return `${effect.kind}${effect.kind === 'delete' && effect.recursive ? '-all' : ''} ${path}`;
  };
  return {
    dir,
    effects,
    /** Such as `read src/a.js, write out.txt`. */
    summary: async (command: string) => [...new Set((await effects(command)).flatMap(describe))].join(', '),
    content: async (command: string) => (await effects(command)).findLast((effect) => effect.kind === 'write')?.content,
  };
}
