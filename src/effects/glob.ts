import { isKnown, type ProgramCall } from './program-call.ts';
import { hasWildcard, patternToRegExp, unquotePattern } from './shell-pattern.ts';

type GlobContext = Pick<ProgramCall, 'disk' | 'locate'>;

/** Expands a glob; a relative pattern gives relative paths. `**` matches any depth, as in zsh or with `globstar`. */
export function glob(pattern: string, { disk, locate }: GlobContext, { dot = false } = {}): string[] {
  if (!isKnown(pattern)) return [];
  const names = (folder: string, hidden: boolean) => {
    const path = locate(folder || '.');
    return (path ? disk.list(path) : []).filter((name) => hidden || !name.startsWith('.'));
  };
  const entryAt = (word: string) => {
    const path = locate(word);
    return path ? disk.lstat(path) : undefined;
  };
  const isFolder = (word: string) => entryAt(word)?.type === 'folder';
  const foldersUnder = (folder: string): string[] => [
    folder,
    ...names(folder, dot).flatMap((name) => (isFolder(folder + name) ? foldersUnder(`${folder + name}/`) : [])),
  ];
  const segments = pattern.split('/');
  let found = [''];
  for (const [at, segment] of segments.entries()) {
    const end = at < segments.length - 1 ? '/' : '';
    const matcher = hasWildcard(segment) && patternToRegExp(segment);
    found = found.flatMap((folder) => {
      if (segment === '**' && end) return foldersUnder(folder);
      if (!matcher) return folder + unquotePattern(segment) + end;
      const matching = names(folder, dot || segment.startsWith('.')).filter((name) => matcher.test(name));
      return matching.map((name) => folder + name + end);
    });
  }
  return found.filter((word) => (word.endsWith('/') ? isFolder(word) : entryAt(word)));
}
