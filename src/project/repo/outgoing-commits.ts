// The commits that a push would send. Only plumbing is used, so diff settings and attributes hide nothing.
import { decodeUtf8 } from '../../shared/files.ts';
import { splitLines } from '../../shared/text.ts';
import type { Worktree } from './worktree.ts';

/** A commit's message, or a file as that commit left it. */
export interface OutgoingText {
  commit: string;
  /** Absent for the message. */
  path?: string;
  /** Absent past `MAX_OUTGOING_MIB`. */
  text?: string;
  /** The file in each parent that has it. */
  before(): Promise<string[]>;
}

/** Each commit's parents. A parent comes before its children. */
export type CommitGraph = ReadonlyMap<string, string[]>;

interface Entry {
  commit: string;
  path?: string;
  object: string;
  parentBlobs: string[];
}

const LIST_PARENTS_FIRST = ['rev-list', '--parents', '--topo-order', '--reverse', '--ignore-missing'];
const COMMITS_PER_PAGE = 500;
export const MAX_OUTGOING_MIB = 32;
const BYTES_PER_BATCH = MAX_OUTGOING_MIB << 20;

/** A push sends the real objects, whatever `git replace` shows in their place. */
const env = { GIT_NO_REPLACE_OBJECTS: '1' };
const asInput = (lines: string[]) => ({ env, input: `${lines.join('\n')}\n` });

/** The commits of `tip` that the remote (a name or URL) lacked when last fetched, and that `alreadySent` do not contain. */
export async function unpushedCommits(
  worktree: Worktree,
  tip: string,
  remote: string,
  alreadySent: string[] = [],
): Promise<CommitGraph> {
  const config = await worktree.config();
  const names = (await worktree.remotes()).filter((name) => [name, config.get(`remote.${name}.url`)].includes(remote));
  const onRemote = [...names.map((name) => `--remotes=${name}`), ...alreadySent];
  const args = [...LIST_PARENTS_FIRST, tip, '--not', ...onRemote, '--'];
  const rows = splitLines(await worktree.git.text(args, { env })).map((line) => line.split(' '));
  return new Map(rows.map(([commit = '', ...parents]) => [commit, parents]));
}

/** The nearest first-parent ancestor of `tip` whose history has none of `unwanted`. Undefined if there is none. */
export function lastCommitWithout(history: CommitGraph, tip: string, unwanted: Iterable<string>): string | undefined {
  const tainted = new Set(unwanted);
  for (const [commit, parents] of history) if (parents.some((parent) => tainted.has(parent))) tainted.add(commit);
  let commit: string | undefined = tip;
  while (commit && tainted.has(commit)) commit = history.get(commit)?.[0];
  return commit;
}

/** Yields each commit's message and changed files, reading in batches. A file too large for a batch has no `text`. */
export async function* outgoingTexts(worktree: Worktree, history: CommitGraph): AsyncGenerator<OutgoingText> {
  const commits = [...history.keys()];
  for (let at = 0; at < commits.length; at += COMMITS_PER_PAGE) {
    const page = commits.slice(at, at + COMMITS_PER_PAGE);
    const messages = page.map((commit) => ({ commit, object: commit, parentBlobs: [] }));
    const { batches, tooLarge } = await batchesOf(worktree, [...messages, ...(await changedIn(worktree, page))]);
    for (const { commit, path } of tooLarge) yield { commit, path, before: async () => [] };
    for (const batch of batches) {
      const objects = asInput(batch.map(({ object }) => object));
      const output = await worktree.git.bytes(['cat-file', '--batch=%(objectsize)'], objects);
      let end = -1;
      for (const { commit, path, parentBlobs, size } of batch) {
        const start = output.indexOf('\n', end + 1) + 1;
        end = start + size;
        const text = decodeUtf8(output.subarray(start, end));
        const before = () =>
          Promise.all(parentBlobs.map((old) => worktree.git.text(['cat-file', 'blob', old], { env })));
        yield { commit, path, text: path ? text : text.slice(text.indexOf('\n\n') + 2), before };
      }
    }
  }
}

/** The files that each commit adds or changes. For a merge, only those that differ from every parent. */
async function changedIn({ git }: Worktree, commits: string[]): Promise<Entry[]> {
  const args = ['diff-tree', '--stdin', '-r', '-z', '--raw', '--no-abbrev', '--root', '-c', '-M', '-l1000'];
  const fields = await git.fields(args, asInput(commits));
  const entries: Entry[] = [];
  let commit = '';
  for (let at = 0; at < fields.length; ) {
    const field = fields[at++] as string;
    const parents = /^:*/.exec(field)?.[0].length;
    if (!parents) {
      commit = field;
      continue;
    }
    const words = field.slice(parents).split(' ');
    if (parents === 1 && words.at(-1)?.startsWith('R')) at++;
    const path = fields[at++];
    const blobs = words.slice(parents + 1, -1).map((id, side) => (/^1[02]0/.test(words[side] ?? '') ? id : ''));
    const object = blobs.pop();
    if (object && !blobs.includes(object)) entries.push({ commit, path, object, parentBlobs: blobs.filter(Boolean) });
  }
  return entries;
}

async function batchesOf({ git }: Worktree, entries: Entry[]) {
  const objects = asInput(entries.map(({ object }) => object));
  const sizes = splitLines(await git.text(['cat-file', '--batch-check=%(objectsize)'], objects)).map(Number);
  const batches: (Entry & { size: number })[][] = [];
  let room = -1;
  for (const [index, size] of sizes.entries()) {
    if (!(size <= BYTES_PER_BATCH)) continue;
    if (size > room) {
      batches.push([]);
      room = BYTES_PER_BATCH;
    }
    batches.at(-1)?.push({ ...(entries[index] as Entry), size });
    room -= size;
  }
  return { batches, tooLarge: entries.filter((_, index) => (sizes[index] ?? 0) > BYTES_PER_BATCH) };
}
