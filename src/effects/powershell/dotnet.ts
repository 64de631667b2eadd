// The .NET methods and properties that touch files or build paths.
import { posix } from 'node:path';
import { isKnown, UNKNOWN } from '../call.ts';
import { deleteFile, readFile } from '../programs/files.ts';
import { save } from './files.ts';
import { type Item, joined, type Session } from './session.ts';

type Method = (session: Session, path: string, rest: Item[][]) => unknown;

const saves =
  (options: { append?: boolean; exact?: boolean }): Method =>
  (session, path, [items = [UNKNOWN]]) =>
    save(session, path, items, options);

const transfers =
  (program: string): Method =>
  (session, from, [to = []]) =>
    session.spawn([program, '-T', '--', from, session.path(joined(to))]);

const STATIC: [names: RegExp, Method][] = [
  [/^io\.file:writealltext$/, saves({ exact: true })],
  [/^io\.file:writealllines$/, saves({})],
  [/^io\.file:appendalltext$/, saves({ exact: true, append: true })],
  [/^io\.file:appendalllines$/, saves({ append: true })],
  [
    /^io\.(file:(writeallbytes|create|createtext|appendtext|openwrite)|streamwriter:new)$/,
    (session, path) => save(session, path, [UNKNOWN]),
  ],
  [
    /^io\.(file:(read(all)?(text|lines|bytes)|openread|opentext)|streamreader:new)$/,
    ({ call }, path) => readFile(call, path),
  ],
  [
    /^io\.(file|directory):delete$/,
    ({ call }, path, [recursive = []]) => deleteFile(call, path, joined(recursive) === 'True'),
  ],
  [/^io\.(file|directory):move$/, transfers('mv')],
  [/^io\.file:copy$/, transfers('cp')],
  [/^io\.path:(combine|join|getfullpath)$/, (_, path, rest) => [path, ...rest.map((part) => joined(part))].join('/')],
];

export async function callStatic(type: string, name: string, args: Item[][], session: Session): Promise<Item[]> {
  const key = `${type}:${name}`.toLowerCase().replace(/^system\./, '');
  const [first = [], ...rest] = args;
  const result = await STATIC.find(([names]) => names.test(key))?.[1](session, session.path(joined(first)), rest);
  return [typeof result === 'string' ? result : UNKNOWN];
}

const MEMBERS: [names: RegExp, (text: string, ...args: string[]) => string][] = [
  [/^(fullname|path|pspath|providerpath|tostring)$/, (path) => path],
  [/^name$/, (path) => posix.basename(path)],
  [/^basename$/, (path) => posix.parse(path).name],
  [/^extension$/, (path) => posix.extname(path)],
  [/^directory(name)?$/, (path) => posix.dirname(path)],
  [/^trim$/, (text) => text.trim()],
  [/^replace$/, (text, old = UNKNOWN, fresh = '') => text.split(old).join(fresh)],
];

export function memberOf(owners: Item[], name: string, args: Item[][]): Item[] {
  const key = name.toLowerCase();
  const [, apply] = MEMBERS.find(([names]) => names.test(key)) ?? [];
  const texts = args.map((arg) => joined(arg));
  return owners.flatMap((owner) => {
    if (owner instanceof Map) return owner.get(key) ?? UNKNOWN;
    return typeof owner === 'string' && apply && [owner, ...texts].every(isKnown) ? apply(owner, ...texts) : UNKNOWN;
  });
}
