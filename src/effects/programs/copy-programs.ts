import { basename, join } from 'node:path';
import { isWithin, relativePosixPath } from '../../shared/files.ts';
import { copyEffects, moveEffects } from '../copy-and-move.ts';
import {
  emitDelete,
  emitRead,
  emitWrite,
  entryForArg,
  filesUnder,
  isFolderArg,
  joinUnlessAbsolute,
  resolveWriteTarget,
  withinLimit,
} from '../file-effects.ts';
import { printNothing } from '../lazy-text.ts';
import type { ParsedArgs } from '../parse-args.ts';
import { isKnown, type ProgramCall, type ProgramHandler } from '../program-call.ts';
import { patternToRegExp } from '../shell-pattern.ts';

const SYNTAX = { withValue: '-t --target-directory -S --suffix' };
const REMOTE = /^[^/]+:/;

/** Each source with its destination path. */
function transferPairs(call: ProgramCall, options: ParsedArgs): [from: string, to: string][] {
  const folder = options.value('-t --target-directory');
  const sources = folder ? options.operands : options.operands.slice(0, -1);
  const target = folder ?? options.operands.at(-1) ?? '';
  const seemsFolder = folder || sources.length > 1 || isFolderArg(call, target) || target.endsWith('/');
  const pairs = sources.map((from): [string, string] => {
    const isRenamed = sources.length === 1 && isFolderArg(call, from) && !entryForArg(call, target);
    if (!seemsFolder || isRenamed || options.has('-T --no-target-directory')) return [from, target];
    return [from, joinUnlessAbsolute(target, options.has('--parents') ? from : basename(from))];
  });
  return options.has('-n --no-clobber') ? pairs.filter(([, to]) => entryForArg(call, to)?.type !== 'file') : pairs;
}

function copy(call: ProgramCall, from: string, to: string): void {
  const [source, target] = [call.locate(from), resolveWriteTarget(call, to)];
  if (!entryForArg(call, from)) call.markOpaque();
  if (!source) emitWrite(call, to, undefined);
  else if (from === '/dev/null') emitWrite(call, to, '');
  else if (target) call.emit(...copyEffects(call.disk.realPath(source), call.disk.realPath(target), call.disk));
  else call.emit({ kind: 'read', path: call.disk.realPath(source), unseen: to !== '/dev/stdout' });
}

const cp: ProgramHandler = async (call) => {
  const options = call.options(SYNTAX);
  for (const [from, to] of transferPairs(call, options)) {
    if (from === '/dev/stdin') emitWrite(call, to, await call.stdin());
    else if (!isFolderArg(call, from) || options.has('-r -R -a --recursive --archive')) copy(call, from, to);
  }
  printNothing(call);
};

function move(call: ProgramCall, from: string, to: string): void {
  const [source, target] = [resolveWriteTarget(call, from), resolveWriteTarget(call, to)];
  if (!source) emitWrite(call, to);
  else if (!target) emitDelete(call, from, isFolderArg(call, from));
  else {
    const [oldPath, newPath] = [call.disk.realPathNoFollow(source), call.disk.realPathNoFollow(target)];
    if (!isWithin(oldPath, newPath)) call.emit(...moveEffects(oldPath, newPath, call.disk));
  }
}

const mv: ProgramHandler = (call) => {
  for (const [from, to] of transferPairs(call, call.options(SYNTAX))) move(call, from, to);
  printNothing(call);
};

const ln: ProgramHandler = (call) => {
  const options = call.options(SYNTAX);
  if (options.operands.length === 1 && !options.has('-t --target-directory')) options.operands.push('.');
  const last = call.locate(options.operands.at(-1) ?? '');
  if (options.has('-n --no-dereference') && last && call.disk.lstat(last)?.type === 'link')
    options.entries.push(['-T']);
  for (const [from, to] of transferPairs(call, options)) {
    const target = resolveWriteTarget(call, to);
    if (!target) continue;
    const path = call.disk.realPathNoFollow(target);
    // A write to a hard link reaches the other name too, so it is followed like a symbolic one.
    const text = options.has('-s --symbolic') && !options.has('-r --relative') ? from : call.locate(from);
    call.emit({ kind: 'write', path });
    if (text && isKnown(text)) call.disk.put(path, { type: 'link', text });
  }
};

const install: ProgramHandler = async (call) => {
  const options = call.options({ withValue: `${SYNTAX.withValue} -m --mode -o --owner -g --group` });
  if (options.has('-d --directory')) return;
  for (const [from, to] of transferPairs(call, options)) {
    if (from === '/dev/stdin') emitWrite(call, to, await call.stdin());
    else copy(call, from, to);
  }
};

const rsync: ProgramHandler = (call) => {
  const options = call.options({
    withValue: `-e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from --chmod --chown
      ${call.name === 'scp' ? '-P -i -o -F -J -l -c' : '--port'}`,
  });
  const target = options.operands.at(-1) ?? '';
  if (options.has('-n --dry-run --list-only') || REMOTE.test(target)) return;
  if (options.has('-f --filter --include --exclude-from --include-from --files-from')) return call.markOpaque();
  const excluded = options
    .values('--exclude')
    .map((pattern) => patternToRegExp(`?(*/)${pattern.replace(/^\/|\/$/g, '')}?(/*)`));
  const namesIn = (folder: string) =>
    filesUnder(call, folder)
      .map((file) => relativePosixPath(folder, file))
      .filter((name) => !excluded.some((pattern) => pattern?.test(name) ?? true));
  const deletesExtra = options.entries.some(([name]) => name.startsWith('--del'));
  for (const from of options.operands.slice(0, -1)) {
    const isOneFile = !isFolderArg(call, from) && !isFolderArg(call, target) && !target.endsWith('/');
    const to =
      isOneFile || from.endsWith('/') ? target : joinUnlessAbsolute(target, basename(from.replace(REMOTE, '')));
    const names = isFolderArg(call, from) ? namesIn(from) : [''];
    const kept = new Set(names);
    if (deletesExtra && isFolderArg(call, from) && isFolderArg(call, to))
      for (const name of namesIn(to)) if (!kept.has(name)) emitDelete(call, join(to, name));
    const transfer = options.has('--remove-source-files') ? move : copy;
    for (const name of withinLimit(call, names))
      transfer(call, name ? joinUnlessAbsolute(from, name) : from, name ? joinUnlessAbsolute(to, name) : to);
  }
};

/** Both the Perl and the util-linux `rename`. The new names are not predicted; the post-check finds them. */
const rename: ProgramHandler = (call) => {
  const options = call.options();
  if (options.has('-n --no-act --nono')) return;
  call.markOpaque();
  for (const word of options.operands.slice(1)) if (entryForArg(call, word)?.type === 'file') emitDelete(call, word);
};

/** macOS's `ditto` copies what a folder holds, not the folder. With `-c` it makes an archive, and with `-x` unpacks one. */
const ditto: ProgramHandler = (call) => {
  const options = call.options({ withValue: '--arch --bom --zlibCompressionLevel' });
  const [sources, target] = [options.operands.slice(0, -1), options.operands.at(-1) ?? ''];
  if (options.has('-h --help')) return;
  if (options.has('-x')) return call.markOpaque();
  if (options.has('-c')) {
    for (const from of sources) emitRead(call, from, { unseen: true });
    return emitWrite(call, target);
  }
  for (const from of sources) {
    const goesInto =
      !isFolderArg(call, from) && (sources.length > 1 || isFolderArg(call, target) || target.endsWith('/'));
    copy(call, from, goesInto ? joinUnlessAbsolute(target, basename(from)) : target);
  }
};

export const COPY_PROGRAMS: Record<string, ProgramHandler> = { cp, mv, ln, ditto, install, rename, rsync, scp: rsync };
