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
  olds: string[];
}

const COMMITS_AT_ONCE = 500;
export const MAX_OUTGOING_MIB = 32;
const BYTES_AT_ONCE = MAX_OUTGOING_MIB << 20;

/** A push sends the real objects, whatever `git replace` shows in their place. */
const env = { GIT_NO_REPLACE_OBJECTS: '1' };
const linesIn = (lines: string[]) => ({ env, input: `${lines.join('\n')}\n` });

/** What `tip` holds and the remote, given by name or URL, did not when it was last fetched, nor in the commits `held`. */
export async function unpushedCommits(
  worktree: Worktree,
  tip: string,
  remote: string,
  held: string[] = [],
): Promise<CommitGraph> {
  const config = await worktree.config();
  const names = (await worktree.remotes()).filter((name) => [name, config.get(`remote.${name}.url`)].includes(remote));
  const known = names.map((name) => `--remotes=${name}`);
  const args = [
    'rev-list',
    '--parents',
    '--topo-order',
    '--reverse',
    '--ignore-missing',
    tip,
    '--not',
    ...known,
    ...held,
    '--',
  ];
  const rows = splitLines(await worktree.git.text(args, { env })).map((line) => line.split(' '));
  return new Map(rows.map(([commit = '', ...parents]) => [commit, parents]));
}

/** The nearest first-parent ancestor of `tip` that holds none of `unwanted`. Undefined if even the root does. */
export function lastCommitWithout(history: CommitGraph, tip: string, unwanted: Iterable<string>): string | undefined {
  const tainted = new Set(unwanted);
  for (const [commit, parents] of history) if (parents.some((parent) => tainted.has(parent))) tainted.add(commit);
  let commit: string | undefined = tip;
  while (commit && tainted.has(commit)) commit = history.get(commit)?.[0];
  return commit;
}

/** Reads a batch at a time, oldest first. A file larger than a whole batch comes without its text. */
export async function* outgoingTexts(worktree: Worktree, history: CommitGraph): AsyncGenerator<OutgoingText> {
  const commits = [...history.keys()];
  for (let at = 0; at < commits.length; at += COMMITS_AT_ONCE) {
    const page = commits.slice(at, at + COMMITS_AT_ONCE);
    const entries = [
      ...page.map((commit) => ({ commit, object: commit, olds: [] })),
      ...(await changedIn(worktree, page)),
    ];
    const { batches, tooLarge } = await batchesOf(worktree, entries);
    for (const { commit, path } of tooLarge) yield { commit, path, before: async () => [] };
    for (const batch of batches) {
      const output = await worktree.git.bytes(
        ['cat-file', '--batch=%(objectsize)'],
        linesIn(batch.map(({ object }) => object)),
      );
      let end = -1;
      for (const { commit, path, olds, size } of batch) {
        const start = output.indexOf('\n', end + 1) + 1;
        end = start + size;
        const text = decodeUtf8(output.subarray(start, end));
        const before = () => Promise.all(olds.map((old) => worktree.git.text(['cat-file', 'blob', old], { env })));
        yield { commit, path, text: path ? text : text.slice(text.indexOf('\n\n') + 2), before };
      }
    }
  }
}

/** For a merge, only the files that differ from every parent. */
async function changedIn({ git }: Worktree, commits: string[]): Promise<Entry[]> {
  const args = ['diff-tree', '--stdin', '-r', '-z', '--raw', '--no-abbrev', '--root', '-c', '-M', '-l1000'];
  const fields = await git.fields(args, linesIn(commits));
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
    if (object && !blobs.includes(object)) entries.push({ commit, path, object, olds: blobs.filter(Boolean) });
  }
  return entries;
}

async function batchesOf({ git }: Worktree, entries: Entry[]) {
  const objects = linesIn(entries.map(({ object }) => object));
  const sizes = splitLines(await git.text(['cat-file', '--batch-check=%(objectsize)'], objects)).map(Number);
  const batches: (Entry & { size: number })[][] = [];
  let room = -1;
  for (const [index, size] of sizes.entries()) {
    if (!(size <= BYTES_AT_ONCE)) continue;
    if (size > room) {
      batches.push([]);
      room = BYTES_AT_ONCE;
    }
    batches.at(-1)?.push({ ...(entries[index] as Entry), size });
    room -= size;
  }
  return { batches, tooLarge: entries.filter((_, index) => (sizes[index] ?? 0) > BYTES_AT_ONCE) };
}
