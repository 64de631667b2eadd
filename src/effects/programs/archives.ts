import { runProcess } from '../../shared/processes.ts';
import { splitLines } from '../../shared/text.ts';
import { mapValues, underNames } from '../collections.ts';
import { emitDelete, emitRead, emitWrite, entryForArg, isFolderArg, joinUnlessAbsolute } from '../file-effects.ts';
import { parseProgramArgs } from '../parse-args.ts';
import type { ProgramCall, ProgramHandler } from '../program-call.ts';
import { patternToRegExp } from '../shell-pattern.ts';
import { entryStats } from '../virtual-disk.ts';

const MAX_ARCHIVE_BYTES = 20 << 20;
const LISTING = { seconds: 2, maxBytes: 1 << 19, env: { PATH: '/usr/bin:/bin' } };
const TAR_WITH_VALUE =
  '-f --file -C --directory -T --files-from -X --exclude-from --exclude --strip-components -I --transform';
const SUFFIXES = { gzip: '.gz', gunzip: '.gz', bzip2: '.bz2', bunzip2: '.bz2', xz: '.xz', unxz: '.xz' };

/** The files that extraction would write. A small archive on disk is listed with the system's own `tar` or `unzip`. */
async function membersOf(call: ProgramCall, archive: string, [lister = '', flag = '']: string[], named: string[]) {
  const entry = entryForArg(call, archive);
  const stats = entry && entryStats(entry);
  const path = stats?.isFile() && stats.size <= MAX_ARCHIVE_BYTES && entry?.diskPath;
  call.markOpaque();
  if (!path) return named;
  const { exitCode, stdout } = await runProcess(lister, [flag, path], LISTING);
  const listed = exitCode === 0 ? stdout.toString() : '';
  const wanted = named.map((name) => patternToRegExp(`${name.replace(/\/$/, '')}?(/*)`));
  const files = splitLines(listed).filter((name) => !name.endsWith('/'));
  return listed ? files.filter((name) => !named.length || wanted.some((pattern) => pattern?.test(name))) : named;
}

/**
 * Records the reads of an archiver: of what it names, and of the key files in the folders among them.
 * `within` is the pattern for what may come before an excluded name.
 */
async function pack(
  call: ProgramCall,
  words: string[],
  excluded: string[],
  { recurses = true, within = '?(*/)' },
): Promise<void> {
  const patterns = excluded.map((pattern) => patternToRegExp(`${within}${pattern.replace(/^\.\/|\/$/g, '')}?(/*)`));
  const opens = (file: string) => !patterns.some((pattern) => pattern?.test(file) ?? true);
  for (const word of words.filter(opens)) {
    emitRead(call, word, { unseen: true });
    if (!recurses || !isFolderArg(call, word)) continue;
    const { emitKeyFileReads } = await import('./grep-key-files.ts');
    await emitKeyFileReads(call, word, { opens, shows: (lines) => lines, unseen: true });
  }
}

/** Rewrites tar's old style, `tar xzf a.tgz`, with dashes. Letters that need a value take the next words in turn. */
function withDashes([letters = '', ...rest]: string[]): string[] {
  if (letters.startsWith('-')) return [letters, ...rest];
  const valueFor = (letter: string) => ('fCTX'.includes(letter) ? rest.splice(0, 1) : []);
  const options = [...letters].flatMap((letter) => [`-${letter}`, ...valueFor(letter)]);
  return [...options, ...rest];
}

const tar: ProgramHandler = async (call) => {
  const options = parseProgramArgs(withDashes(call.args), { withValue: TAR_WITH_VALUE });
  const [archive = '-', folder] = [options.value('-f --file'), options.value('-C --directory')];
  if (options.has('-c --create -r --append -u --update')) {
    const words = options.operands.map((word) => joinUnlessAbsolute(folder, word));
    const recurses = !options.has('-X --exclude-from --exclude-vcs-ignores --exclude-ignore --no-recursion');
    // An `--exclude` after the last name has no effect.
    const leading = call.args.slice(0, call.args.lastIndexOf(options.operands.at(-1) ?? ''));
    await pack(call, words, parseProgramArgs(leading, { withValue: '--exclude' }).values('--exclude'), { recurses });
    if (archive !== '-') emitWrite(call, archive);
    if (options.has('--remove-files'))
      for (const word of options.operands) emitDelete(call, joinUnlessAbsolute(folder, word), true);
  } else if (options.has('-x --extract --get') && !options.has('-O --to-stdout')) {
    if (options.has('--exclude -X --exclude-from --transform -T --files-from')) return call.markOpaque();
    const strip = Number(options.value('--strip-components') ?? 0);
    for (const member of await membersOf(call, archive, ['tar', '-tf'], options.operands)) {
      emitWrite(call, joinUnlessAbsolute(folder, member.replace(/^\/+/, '').split('/').slice(strip).join('/')));
    }
  }
};

const unzip: ProgramHandler = async (call) => {
  const options = call.options({ withValue: '-d -P' });
  const [archive = '', ...named] = options.operands;
  if (options.has('-l -t -p -c -v -z -Z')) return;
  if (options.has('-x')) return call.markOpaque();
  for (const member of await membersOf(call, archive, ['unzip', '-Z1'], named)) {
    emitWrite(call, joinUnlessAbsolute(options.value('-d'), options.has('-j') ? member.replace(/.*\//, '') : member));
  }
};

const zip: ProgramHandler = async (call) => {
  // Every word after `-x` is a pattern, up to the next option.
  const from = call.args.findIndex((arg) => arg === '-x' || arg === '--exclude');
  const options = parseProgramArgs(from < 0 ? call.args : call.args.slice(0, from), { withValue: '-P -b' });
  const [archive = '-', ...files] = options.operands;
  const excluded = from < 0 ? options.values('--exclude') : call.args.slice(from).filter((arg) => !arg.startsWith('-'));
  const recurses = options.has('-r --recurse-paths') && !call.args.some((arg) => /^(?:-i|--include|-x@)/.test(arg));
  if (!options.has('-d --delete')) await pack(call, files, excluded, { recurses, within: '?(./)' });
  if (archive !== '-') emitWrite(call, archive.includes('.') ? archive : `${archive}.zip`);
  if (options.has('-m --move')) for (const word of files) emitDelete(call, word, true);
};

const sevenZip: ProgramHandler = async (call) => {
  const [command, archive = '', ...files] = call.args.filter((arg) => !arg.startsWith('-'));
  const excluded = call.args.flatMap((arg) => /^-x[r0-]*!(.+)/.exec(arg)?.[1] ?? []);
  call.markOpaque();
  if (command !== 'a' && command !== 'u') return;
  await pack(call, files, excluded, {});
  emitWrite(call, archive);
};

const compressor =
  (suffix: string): ProgramHandler =>
  (call) => {
    const options = call.options({ withValue: '-S --suffix -T' });
    if (options.has('-c --stdout -l --list -t --test')) return;
    if (options.has('-r --recursive -S --suffix')) return call.markOpaque();
    const unpacks = options.has('-d --decompress') || call.name.includes('un');
    for (const word of options.operands.filter((word) => word !== '-')) {
      emitWrite(call, unpacks ? word.replace(/\.\w+$/, '') : word + suffix);
      if (!options.has('-k --keep')) emitDelete(call, word);
    }
  };

export const ARCHIVES: Record<string, ProgramHandler> = {
  tar,
  unzip,
  zip,
  ...underNames('7z 7za 7zz', sevenZip),
  ...mapValues(SUFFIXES, compressor),
};
