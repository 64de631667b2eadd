// The branch's changes as one patch. It is made in a scratch repository, so git settings and attributes have no effect.

import { mkdirSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join, resolve } from 'node:path';
import type { Checkout } from '../../project/repo/checkout.ts';
import { Git } from '../../project/repo/git/git.ts';
import { agentChanges } from '../../project/repo/uncommitted.ts';
import type { Env } from '../../shared/caller.ts';
import { MASK } from '../../shared/secrets/mask.ts';
import { findSecrets } from '../../shared/secrets/scan.ts';
import { withTempFolder } from '../../shared/temp-folder.ts';
import { copyIndex } from '../checks/file-listing.ts';

const QUIET_INDEX = ['-c', 'core.splitIndex=false', '-c', 'core.safecrlf=false'];
const ADD_ALL = [...QUIET_INDEX, 'add', '--all', '--ignore-errors'];
const DIFF = ['-c', 'core.quotePath=false', 'diff-tree', '-r', '--patch', '--find-renames', '--full-index'];

/** Masks what `secret-scan` would find. The log's wider mask would hide code such as `token = read()` from reviewers. */
async function maskSection(section: string): Promise<string> {
  const path = /^(?:\+\+\+|---) "?[ab]\/(.*?)"?\t?$/m.exec(section)?.[1];
  // Blanking the markers keeps the offsets, and lets a key that spans lines be seen.
  const secrets = await findSecrets(section.replace(/^[+-]/gm, ' '), path);
  let result = '';
  let copied = 0;
  for (const { start, end } of secrets) {
    result += section.slice(copied, start) + section.slice(start, end).replace(/(\n[ +-]|^)[^\n]+/g, `$1${MASK}`);
    copied = end;
  }
  return result + section.slice(copied);
}

/** Fills the index that `env` names with the last commit plus `paths`, so that the person's changes stay out of it. */
async function stageOnly(checkout: Checkout, paths: string[], env: Env): Promise<void> {
  const { git } = checkout.worktree;
  await git.bytes([...QUIET_INDEX, 'read-tree', (await checkout.head()).commit ?? '--empty'], { env });
  const update = [...QUIET_INDEX, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
  await git.bytes(update, { env, input: paths.map((path) => `${path}\0`).join('') });
}

/** The branch against its base, as it would be if all of the agent's work were committed. */
export function branchDiff(checkout: Checkout): Promise<string> {
  const { git, root, indexPath } = checkout.worktree;
  return withTempFolder(async (dir) => {
    const repoInfo = await git.text(['rev-parse', '--show-object-format', '--git-path', 'objects']);
    const [, format, objects = ''] = /^(\w+)\n(.*)$/s.exec(repoInfo) ?? [];
    const noSettings = { GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: devNull };
    const scratch = new Git(dir, { PATH: git.env.PATH, ...noSettings });
    await scratch.bytes(['init', '-q', '--bare', '--template=', `--object-format=${format}`]);
    mkdirSync(join(dir, 'objects', 'info'), { recursive: true });
    writeFileSync(join(dir, 'objects', 'info', 'alternates'), `${resolve(root, objects)}\n`);

    const env = { GIT_INDEX_FILE: join(dir, 'staged'), GIT_OBJECT_DIRECTORY: join(dir, 'objects') };
    copyIndex(indexPath, env.GIT_INDEX_FILE);
    const agentWork = await agentChanges(checkout);
    // `git add` exits with 1 for a nested repository that has no commit, which would not be committed either.
    if (!agentWork) await git.bytes(ADD_ALL, { env, tolerate: [1] });
    else await stageOnly(checkout, agentWork.paths, env);
    const tree = await git.text(['write-tree'], { env });
    const base = (await checkout.base()) ?? (await scratch.text(['mktree']));
    const patch = (await scratch.bytes([...DIFF, base, tree])).toString();
    return (await Promise.all(patch.split(/(?<=\n)(?=diff --git )/).map(maskSection))).join('');
  });
}
