import { isKnown, UNKNOWN } from '../program-call.ts';
import type { CodeToken } from './token.ts';

/** The value of an expression. A string may contain `UNKNOWN`, and a wholly unknown value is just `UNKNOWN`. */
export type CodeValue =
  string | boolean | CodeValue[] | PathValue | ExternalName | TableValue | FunctionValue | OpenFile;

/** A path object, such as Python's `Path`. Unlike a string, it has methods that change files. */
export interface PathValue {
  kind: 'path';
  text: string;
}

/** Something that the code did not define, such as `os.path.join`. A method carries its receiver. */
export interface ExternalName {
  kind: 'name';
  name: string;
  receiver?: CodeValue;
}

/** An object, a dict, or a call's keyword arguments. */
export interface TableValue {
  kind: 'table';
  fields: Map<string, CodeValue>;
}

export interface FunctionValue {
  kind: 'function';
  parameters: CodeToken[][];
  body: CodeToken[];
  scope: VariableScope;
}

export interface OpenFile {
  kind: 'file';
  /** All that has been written to it. */
  text: string;
  /** The evaluator's `conditionDepth` when it was opened. Text written at another depth counts as unknown. */
  conditionDepth: number;
}

type Kinds = { list: CodeValue[] } & { [Value in Extract<CodeValue, { kind: string }> as Value['kind']]: Value };

export function valueKind(value: CodeValue | undefined): string {
  if (Array.isArray(value)) return 'list';
  return typeof value === 'object' ? value.kind : typeof value;
}

/** The value if it is of this kind, else undefined. */
export const asKind = <Kind extends keyof Kinds>(kind: Kind, value: CodeValue | undefined): Kinds[Kind] | undefined =>
  valueKind(value) === kind ? (value as Kinds[Kind]) : undefined;

export const valueText = (value: CodeValue | undefined): string =>
  typeof value === 'string' ? value : (asKind('path', value)?.text ?? UNKNOWN);

export const pathValue = (text: string): PathValue => ({ kind: 'path', text });

export const externalName = (name: string, receiver?: CodeValue): ExternalName => ({ kind: 'name', name, receiver });

export const tableValue = (fields: Iterable<[string, CodeValue]>): TableValue => ({
  kind: 'table',
  fields: new Map(fields),
});

/** Undefined where only running the code would tell. */
export const knownBoolean = (value: CodeValue | undefined): boolean | undefined =>
  typeof value === 'boolean' ? value : undefined;

/** A keyword argument, or a field of an options object. */
export function keywordArgument(args: CodeValue[], ...names: string[]): CodeValue | undefined {
  const fields = args.flatMap((arg) => asKind('table', arg)?.fields ?? []);
  return fields.flatMap((table) => names.map((name) => table.get(name))).find((value) => value !== undefined);
}

/** What a loop over the value would see. */
export const iterableItems = (value: CodeValue | undefined): CodeValue[] | undefined =>
  asKind('list', value) ?? (asKind('table', value) && [...(value as TableValue).fields.keys()]);

/** Applies a function to the values' text. The result is `UNKNOWN` unless they are all known. */
export function ifKnown(values: (CodeValue | undefined)[], apply: (...texts: string[]) => CodeValue): CodeValue {
  const texts = values.map(valueText);
  return texts.every(isKnown) ? apply(...texts) : UNKNOWN;
}

export class VariableScope {
  readonly variables = new Map<string, CodeValue>();

  constructor(readonly outer?: VariableScope) {}

  get(name: string): CodeValue | undefined {
    return this.variables.get(name) ?? this.outer?.get(name);
  }
}
