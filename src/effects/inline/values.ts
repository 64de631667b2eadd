import { isKnown, UNKNOWN } from '../call.ts';
import type { Token } from './token.ts';

/** What an expression is known to be. A string may hold `UNKNOWN`, and is just that where nothing is known. */
export type Value = string | boolean | Value[] | Path | Name | Table | Routine | OpenFile;

/** A path object, whose methods touch files where a string's of the same name do not. */
export interface Path {
  kind: 'path';
  text: string;
}

/** Something that the code did not define, such as `os.path.join`. A method carries its receiver. */
export interface Name {
  kind: 'name';
  name: string;
  receiver?: Value;
}

/** An object, a dict, or a call's keyword arguments. */
export interface Table {
  kind: 'table';
  fields: Map<string, Value>;
}

export interface Routine {
  kind: 'routine';
  parameters: Token[][];
  body: Token[];
  scope: Scope;
}

export interface OpenFile {
  kind: 'file';
  /** All that has been written to it. */
  text: string;
  /** How many undecided conditions surrounded the opening. */
  doubt: number;
}

type Kinds = { list: Value[]; path: Path; name: Name; table: Table; routine: Routine; file: OpenFile };

export function kindOf(value: Value | undefined): string {
  if (Array.isArray(value)) return 'list';
  return typeof value === 'object' ? value.kind : typeof value;
}

export const only = <Kind extends keyof Kinds>(kind: Kind, value: Value | undefined): Kinds[Kind] | undefined =>
  kindOf(value) === kind ? (value as Kinds[Kind]) : undefined;

export const textOf = (value: Value | undefined): string =>
  typeof value === 'string' ? value : (only('path', value)?.text ?? UNKNOWN);

export const pathOf = (text: string): Path => ({ kind: 'path', text });

export const named = (name: string): Name => ({ kind: 'name', name });

export const tableOf = (fields: Iterable<[string, Value]>): Table => ({ kind: 'table', fields: new Map(fields) });

/** Undefined where only running the code would tell. */
export const truthOf = (value: Value | undefined): boolean | undefined =>
  typeof value === 'boolean' ? value : undefined;

/** A keyword argument, or a field of an options object. */
export function option(args: Value[], ...names: string[]): Value | undefined {
  const fields = args.flatMap((arg) => only('table', arg)?.fields ?? []);
  return fields.flatMap((table) => names.map((name) => table.get(name))).find((value) => value !== undefined);
}

/** An argument given by keyword, else by position. */
export const argument = (args: Value[], at: number, ...names: string[]): Value | undefined =>
  option(args, ...names) ?? (only('table', args[at]) ? undefined : args[at]);

/** What a loop over the value would see. */
export const itemsOf = (value: Value | undefined): Value[] | undefined =>
  only('list', value) ?? (only('table', value) && [...(value as Table).fields.keys()]);

/** Applies a function of strings, if they are all known. */
export function ifKnown(values: (Value | undefined)[], apply: (...texts: string[]) => Value): Value {
  const texts = values.map(textOf);
  return texts.every(isKnown) ? apply(...texts) : UNKNOWN;
}

export class Scope {
  readonly own = new Map<string, Value>();

  constructor(readonly outer?: Scope) {}

  get(name: string): Value | undefined {
    return this.own.get(name) ?? this.outer?.get(name);
  }
}
