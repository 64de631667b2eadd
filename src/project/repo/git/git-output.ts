// Parsers for git's machine-readable output.

export interface PathChange {
  path: string;
  /** The old path of a rename. */
  from?: string;
  added: boolean;
  deleted: boolean;
}

export interface StatusEntry extends PathChange {
  staged: boolean;
  unstaged: boolean;
  untracked: boolean;
}

/** `--name-status -z` */
export function parseNameStatus(fields: string[]): PathChange[] {
  const changes: PathChange[] = [];
  for (let at = 0; at < fields.length; ) {
    const [letter] = fields[at++] as string;
    const from = letter === 'R' ? fields[at++] : undefined;
    changes.push({ path: fields[at++] as string, from, added: letter === 'A', deleted: letter === 'D' });
  }
  return changes;
}

/** `status --porcelain -z` */
export function parseGitStatus(fields: string[]): StatusEntry[] {
  const entries: StatusEntry[] = [];
  for (let at = 0; at < fields.length; ) {
    const field = fields[at++] as string;
    const [index, disk] = field;
    const letters = field.slice(0, 2);
    const origin = /[RC]/.test(letters) ? fields[at++] : undefined;
    const untracked = index === '?';
    entries.push({
      path: field.slice(3),
      from: letters.includes('R') ? origin : undefined,
      added: untracked || /^(A[ MD]| A|C.)$/.test(letters),
      deleted: /^([^U]D|D )$/.test(letters),
      staged: !untracked && index !== ' ',
      unstaged: !untracked && disk !== ' ',
      untracked,
    });
  }
  return entries;
}

/** `cat-file --batch`: one entry for each request, undefined where there is no such blob. */
export function parseCatFileBatch(output: Buffer): (Buffer | undefined)[] {
  const blobs: (Buffer | undefined)[] = [];
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf('\n', at) + 1;
    const [, type, size] = /^[0-9a-f]+ (\w+) (\d+)\n$/.exec(output.toString('latin1', at, start)) ?? [];
    const end = start + Number(size ?? 0);
    blobs.push(type === 'blob' ? output.subarray(start, end) : undefined);
    at = size === undefined ? start : end + 1;
  }
  return blobs;
}

export type GitSetting = Record<'origin' | 'key' | 'value', string>;

/** `config --list --show-origin -z` */
export function parseGitConfig(fields: string[]): GitSetting[] {
  return fields.flatMap((origin, at) => {
    const [key = '', ...value] = fields[at + 1]?.split('\n') ?? [];
    return at % 2 ? [] : { origin, key, value: value.join('\n') };
  });
}
