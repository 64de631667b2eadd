// The .NET methods and properties that touch files or build paths.
import { posix } from 'node:path';
import { emitDelete, emitRead } from '../file-effects.ts';
import { isKnown, UNKNOWN } from '../program-call.ts';
import { writeItems } from './files.ts';
import { joinItems, type PipelineItem, type PowerShellSession } from './session.ts';

type Method = (session: PowerShellSession, path: string, rest: PipelineItem[][]) => unknown;

const writes =
  (options: { append?: boolean; exact?: boolean }): Method =>
  (session, path, [items = [UNKNOWN]]) =>
    writeItems(session, path, items, options);

const transfers =
  (program: string): Method =>
  (session, from, [to = []]) =>
    session.spawn([program, '-T', '--', from, session.normalizePath(joinItems(to))]);

const writesUnknown: Method = (session, path) => writeItems(session, path, [UNKNOWN]);
const reads: Method = ({ call }, path) => emitRead(call, path);
const deletes: Method = ({ call }, path, [recursive = []]) => emitDelete(call, path, joinItems(recursive) === 'True');
const joinsPaths: Method = (_, path, rest) => [path, ...rest.map((part) => joinItems(part))].join('/');

const STATIC_METHODS: [names: RegExp, Method][] = [
  [/^io\.file:writealltext$/, writes({ exact: true })],
  [/^io\.file:writealllines$/, writes({})],
  [/^io\.file:appendalltext$/, writes({ exact: true, append: true })],
  [/^io\.file:appendalllines$/, writes({ append: true })],
  [/^io\.(file:(writeallbytes|create|createtext|appendtext|openwrite)|streamwriter:new)$/, writesUnknown],
  [/^io\.(file:(read(all)?(text|lines|bytes)|openread|opentext)|streamreader:new)$/, reads],
  [/^io\.(file|directory):delete$/, deletes],
  [/^io\.(file|directory):move$/, transfers('mv')],
  [/^io\.file:copy$/, transfers('cp')],
  [/^io\.path:(combine|join|getfullpath)$/, joinsPaths],
];

/** Simulates a call such as `[IO.File]::WriteAllText(…)`. An unlisted method has no effects and an unknown result. */
export async function callStaticMethod(type: string, name: string, args: PipelineItem[][], session: PowerShellSession) {
  const key = `${type}:${name}`.toLowerCase().replace(/^system\./, '');
  const [first = [], ...rest] = args;
  const [, method] = STATIC_METHODS.find(([names]) => names.test(key)) ?? [];
  const result = await method?.(session, session.normalizePath(joinItems(first)), rest);
  return [typeof result === 'string' ? result : UNKNOWN];
}

const MEMBERS: [names: RegExp, (text: string, ...args: string[]) => string][] = [
  [/^(fullname|path|pspath|providerpath|tostring)$/, (path) => path],
  [/^name$/, (path) => posix.basename(path)],
  [/^basename$/, (path) => posix.parse(path).name],
  [/^extension$/, (path) => posix.extname(path)],
  [/^directory(name)?$/, (path) => posix.dirname(path)],
  [/^trim$/, (text) => text.trim()],
  [/^replace$/, (text, old = UNKNOWN, replacement = '') => text.split(old).join(replacement)],
];

/** A property or method of each item, such as `.Name` or `.Trim()`. */
export function accessMember(owners: PipelineItem[], name: string, args: PipelineItem[][]): PipelineItem[] {
  const key = name.toLowerCase();
  const [, apply] = MEMBERS.find(([names]) => names.test(key)) ?? [];
  const texts = args.map((arg) => joinItems(arg));
  return owners.flatMap((owner) => {
    if (owner instanceof Map) return owner.get(key) ?? UNKNOWN;
    return typeof owner === 'string' && apply && [owner, ...texts].every(isKnown) ? apply(owner, ...texts) : UNKNOWN;
  });
}
