// Saves what a call is about to lose, for `strut undo`.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Effect } from '../src/effects/effect.ts';
import type { Loss } from '../src/effects/timeline/losses.ts';
import { summarizeEvent } from '../src/engine/event-summary.ts';
import { type AfterContext, defineGate } from '../src/engine/gate.ts';
import type { Project } from '../src/project/project.ts';
import { looksLikeBuildOutput } from '../src/project/repo/build-output.ts';
import { gitFileMode, lstatFile, readFileOrLink } from '../src/project/repo/file-state.ts';
import { type Copy, MAX_MOMENT_BYTES, saveMoment, textDigest } from '../src/project/undo/store.ts';
import { decodeUtf8, readText } from '../src/shared/files.ts';
import { keyFileKind } from '../src/shared/secrets/key-files.ts';
import { placesFor } from './danger/places.ts';

/** An overwritten file up to this size is read before the reply, and stored after it. */
const MAX_IN_MEMORY = 1 << 20;

/** What the call is to leave at a file's path, where that can be known. */
async function textLeft({ project, effects }: AfterContext, { path, by }: Loss): Promise<string | undefined> {
  const location = join(project.root, path);
  const last: Effect = effects.findLast((it) => it.kind === 'write' && it.path === location) ?? by;
  if (last.kind === 'write') return last.content;
  if (last.kind === 'move') return readText(last.from);
  if (last.kind !== 'hazard' || last.hazard.name === 'forced-clean') return undefined;
  const { revision = 'HEAD', fromIndex } = last.hazard as { revision?: string; fromIndex?: boolean };
  return project.checkout?.worktree.textAt(fromIndex ? '' : revision, path);
}

async function copiesOf(context: AfterContext, losses: Loss[]): Promise<Copy[]> {
  const { root, checkout } = context.project;
  let room = MAX_MOMENT_BYTES;
  const copies = losses.map(async (loss): Promise<Copy[]> => {
    const { path, by } = loss;
    const [stats, location] = [lstatFile(root, path), join(root, path)];
    const size = stats?.size ?? 0;
    if (size > room) return [];
    room -= size;
    if (await keyFileKind(location, () => readText(location))) return [];
    const isSmall = stats?.isSymbolicLink() || (!loss.state && size <= MAX_IN_MEMORY);
    const content =
      stats && isSmall ? { mode: gitFileMode(stats), bytes: readFileOrLink(root, path, stats) } : { location, size };
    const text = await textLeft(context, loss);
    const onDisk = stats ? [{ path, ...content, left: text === undefined ? undefined : textDigest(text) }] : [];
    const losesIndex =
      loss.staged && loss.unstaged && by.kind === 'hazard' && !('fromIndex' in by.hazard && by.hazard.fromIndex);
    const staged =
      losesIndex && (await checkout?.worktree.git.bytes(['cat-file', 'blob', `:0:${path}`], { tolerate: [128] }));
    return staged && staged.length > 0 ? [...onDisk, { path: `${path}.staged`, mode: 0o600, bytes: staged }] : onDisk;
  });
  return (await Promise.all(copies)).flat();
}

/** For a file that is only overwritten: whether git, the new content or a build would give the old content back. */
async function isNoLoss({ checkout }: Project, copy: Copy, commit: string | undefined): Promise<boolean> {
  const worktree = checkout?.worktree;
  const { path } = copy;
  if (looksLikeBuildOutput(path, true) && (await worktree?.ignores.filterIgnored([path]))?.size) return true;
  if (!('bytes' in copy)) return false;
  if (!copy.bytes.length || textDigest(decodeUtf8(copy.bytes)) === copy.left) return true;
  const name = `${commit}:${path}`;
  const held =
    commit &&
    (await worktree?.cached(`blob ${name}`, () =>
      worktree.git.text(['rev-parse', '-q', '--verify', name], { tolerate: [1] }),
    ));
  return held === createHash('sha1').update(`blob ${copy.bytes.length}\0`).update(copy.bytes).digest('hex');
}

async function deletedTrackedFiles({ changes }: AfterContext, losses: Loss[]): Promise<string[]> {
  const saved = new Set(losses.map(({ path }) => path));
  const files = (await changes()).flatMap(({ via, files }) => (via === 'edit' ? files : []));
  return files.flatMap(({ action, path }) => (action === 'delete' && !saved.has(path) ? path : []));
}

export default defineGate({
  id: 'undo',
  description: 'What a call deletes, overwrites or discards while git has no copy is saved first, for `strut undo`.',
  on: ['PreToolUse'],
  guard: true,
  async after(context) {
    const { event, project, verdict, later } = context;
    // An edit names the text that it replaces, so the conversation holds that.
    if (verdict.decision === 'deny' || event.tool?.actions.every(({ type }) => type === 'edit')) return;
    const losses = await context.losses();
    if (!losses.length || placesFor(project.workspace).isScratch(project.root)) return;
    const copies = await copiesOf(context, losses);
    const { commit } = (await project.checkout?.worktree.head()) ?? {};
    const about = { root: project.root, cause: summarizeEvent(event), at: new Date() };
    const onlyOverwrites = losses.every(({ state }) => !state);
    const paths = onlyOverwrites ? [] : await deletedTrackedFiles(context, losses);
    async function save(): Promise<void> {
      const isSkipped = await Promise.all(copies.map((copy) => onlyOverwrites && isNoLoss(project, copy, commit)));
      const needed = copies.filter((_, at) => !isSkipped[at]);
      const tracked = commit && paths.length ? { commit, paths } : undefined;
      // The call may remove this project, but not the one that it is made in.
      if (needed.length) await saveMoment(await project.workspace.currentProject(), needed, { ...about, tracked });
    }
    await (copies.every((copy) => 'bytes' in copy) ? later(save) : save());
  },
});
