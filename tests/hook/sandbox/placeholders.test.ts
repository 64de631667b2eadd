import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { uncommittedPaths } from '../../../src/project/repo/uncommitted.ts';
import { Workspace } from '../../../src/project/workspace.ts';
import { listDisk } from '../../../src/workflow/checks/file-listing.ts';
import { bareEnv } from '../../support/environment.ts';
import { scratchDir } from '../../support/scratch.ts';
import { repo } from '../../support/worlds.ts';

test("the sandbox's placeholders are no changes, but a person's files of the same names are", async () => {
  const { dir } = repo(join(scratchDir(), 'shop')).put({ '.mcp.json': '{}\n', 'src/.gitkeep': '', '.claude/mine': '' });
  const read = async () => {
    const project = await new Workspace({ cwd: dir, env: bareEnv(scratchDir()) }).currentProject();
    const { worktree } = project.requireCheckout();
    return [await uncommittedPaths(worktree), await worktree.status(), await listDisk(project)];
  };
  const before = await read();
  for (const path of ['.bashrc', '.claude/agents', 'src/.mcp.json'])
    writeFileSync(join(dir, path), '', { mode: 0o444 });

  expect(await read()).toEqual(before);
  expect(before[0]).toEqual(['.claude/mine', '.mcp.json', 'src/.gitkeep']);
});
