import { runProcess } from '../../shared/processes.ts';
import { splitLines } from '../../shared/text.ts';
import { mapValues } from '../collections.ts';
import { emitDelete, emitRead, emitWrite, entryForArg, joinUnlessAbsolute } from '../file-effects.ts';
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
    for (const word of options.operands) emitRead(call, joinUnlessAbsolute(folder, word), { unseen: true });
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

const zip: ProgramHandler = (call) => {
  const options = call.options({ withValue: '-P -b' });
  const [archive = '-', ...files] = options.operands;
  if (archive !== '-') emitWrite(call, archive.includes('.') ? archive : `${archive}.zip`);
  if (options.has('-m --move')) for (const word of files) emitDelete(call, word, true);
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

export const ARCHIVES: Record<string, ProgramHandler> = { tar, unzip, zip, ...mapValues(SUFFIXES, compressor) };
