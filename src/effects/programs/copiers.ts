import { basename, join } from 'node:path';
import { isWithin, pathFrom } from '../../base/files.ts';
import { type Call, isKnown, type Program } from '../call.ts';
import { type Options, readOptions } from '../options.ts';
import { patternOf } from '../pattern.ts';
import { copyEffects, moveEffects } from '../transfers.ts';
import {
  deleteFile,
  each,
  entryAt,
  filesUnder,
  inFolder,
  isFolder,
  printNothing,
  targetOf,
  writeFile,
} from './files.ts';

const SYNTAX = { valued: '-t --target-directory -S --suffix' };
const MAX_SYNCED = 2000;
const REMOTE = /^[^/]+:/;

/** Each source with the name that it will have. */
function pairsOf(call: Call, options: Options): [from: string, to: string][] {
  const folder = options.value('-t --target-directory');
  const sources = folder ? options.operands : options.operands.slice(0, -1);
  const target = folder ?? options.operands.at(-1) ?? '';
  const seemsFolder = folder || sources.length > 1 || isFolder(call, target) || target.endsWith('/');
  const pairs = sources.map((from): [string, string] => {
    const isRenamed = sources.length === 1 && isFolder(call, from) && !entryAt(call, target);
    if (!seemsFolder || isRenamed || options.has('-T --no-target-directory')) return [from, target];
    return [from, inFolder(target, options.has('--parents') ? from : basename(from))];
  });
  return options.has('-n --no-clobber') ? pairs.filter(([, to]) => entryAt(call, to)?.type !== 'file') : pairs;
}

function copy(call: Call, from: string, to: string): void {
  const [source, target] = [call.locate(from), targetOf(call, to)];
  if (!entryAt(call, from)) call.markOpaque();
  if (!source) writeFile(call, to, undefined);
  else if (from === '/dev/null') writeFile(call, to, '');
  else if (target) call.emit(...copyEffects(call.disk.real(source), call.disk.real(target), call.disk));
  else call.emit({ kind: 'read', path: call.disk.real(source), unseen: to !== '/dev/stdout' });
}

const cp: Program = async (call) => {
  const options = readOptions(call.args, SYNTAX);
  for (const [from, to] of pairsOf(call, options)) {
    if (from === '/dev/stdin') writeFile(call, to, await call.stdin());
    else if (!isFolder(call, from) || options.has('-r -R -a --recursive --archive')) copy(call, from, to);
  }
  printNothing(call);
};

function move(call: Call, from: string, to: string): void {
  const [source, target] = [targetOf(call, from), targetOf(call, to)];
  if (!source) writeFile(call, to);
  else if (!target) deleteFile(call, from, isFolder(call, from));
  else {
    const [here, there] = [call.disk.place(source), call.disk.place(target)];
    if (!isWithin(here, there)) call.emit(...moveEffects(here, there, call.disk));
  }
}

const mv: Program = (call) => {
  for (const [from, to] of pairsOf(call, readOptions(call.args, SYNTAX))) move(call, from, to);
  printNothing(call);
};

const ln: Program = (call) => {
  const options = readOptions(call.args, SYNTAX);
  if (options.operands.length === 1 && !options.has('-t --target-directory')) options.operands.push('.');
  const last = call.locate(options.operands.at(-1) ?? '');
  const replacesLink =
    options.has('-n --no-dereference') && last && call.disk.entry(call.disk.place(last))?.type === 'link';
  if (replacesLink) options.given.push(['-T']);
  for (const [from, to] of pairsOf(call, options)) {
    const target = targetOf(call, to);
    if (!target) continue;
    const path = call.disk.place(target);
    // A write to a hard link reaches the other name too, so it is followed like a symbolic one.
    const text = options.has('-s --symbolic') && !options.has('-r --relative') ? from : call.locate(from);
    call.emit({ kind: 'write', path });
    if (text && isKnown(text)) call.disk.put(path, { type: 'link', text });
  }
};

const install: Program = async (call) => {
  const options = readOptions(call.args, { valued: `${SYNTAX.valued} -m --mode -o --owner -g --group` });
  if (options.has('-d --directory')) return;
  for (const [from, to] of pairsOf(call, options)) {
    if (from === '/dev/stdin') writeFile(call, to, await call.stdin());
    else copy(call, from, to);
  }
};

const rsync: Program = (call) => {
  const options = readOptions(call.args, {
    valued: `-e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from --chmod --chown
      ${call.name === 'scp' ? '-P -i -o -F -J -l -c' : '--port'}`,
  });
  const target = options.operands.at(-1) ?? '';
  if (options.has('-n --dry-run --list-only') || REMOTE.test(target)) return;
  if (options.has('-f --filter --include --exclude-from --include-from --files-from')) return call.markOpaque();
  const excluded = options
    .values('--exclude')
    .map((pattern) => patternOf(`?(*/)${pattern.replace(/^\/|\/$/g, '')}?(/*)`));
  const namesIn = (folder: string) =>
    filesUnder(call, folder)
      .map((file) => pathFrom(folder, file))
      .filter((name) => !excluded.some((pattern) => pattern?.test(name) ?? true));
  for (const from of options.operands.slice(0, -1)) {
    const isOneFile = !isFolder(call, from) && !isFolder(call, target) && !target.endsWith('/');
    const to = isOneFile || from.endsWith('/') ? target : inFolder(target, basename(from.replace(REMOTE, '')));
    const names = isFolder(call, from) ? namesIn(from) : [''];
    const kept = new Set(names);
    if (options.given.some(([name]) => name.startsWith('--del')) && isFolder(call, from) && isFolder(call, to)) {
      for (const name of namesIn(to)) if (!kept.has(name)) deleteFile(call, join(to, name));
    }
    const transfer = options.has('--remove-source-files') ? move : copy;
    if (names.length > MAX_SYNCED) call.markOpaque();
    for (const name of names.slice(0, MAX_SYNCED))
      transfer(call, name ? inFolder(from, name) : from, name ? inFolder(to, name) : to);
  }
};

/** Both the Perl and the util-linux program. The new names are left to the check after the call. */
const rename: Program = (call) => {
  const options = readOptions(call.args);
  if (options.has('-n --no-act --nono')) return;
  call.markOpaque();
  for (const word of options.operands.slice(1)) if (entryAt(call, word)?.type === 'file') deleteFile(call, word);
};

export const COPIERS: Record<string, Program> = { cp, mv, ln, install, rename, ...each('rsync scp', rsync) };
