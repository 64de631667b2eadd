// Works out whether a call of the TypeScript compiler writes files, and how to make it write them despite type errors.
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { ignoreError } from '../../../../shared/errors.ts';
import { readText, statOf } from '../../../../shared/files.ts';
import { tryParseJson, tryReadJson } from '../../../../shared/json.ts';
import { folderWith } from './focus.ts';

interface Config {
  extends?: string | string[];
  compilerOptions?: { noEmit?: boolean };
  files?: string[];
  include?: string[];
  references?: { path: string }[];
}

/** Ends a circle of `extends` or `references`. */
const MAX_DEPTH = 8;
const STRING_OR_COMMENT = /("(?:\\.|[^"\\])*")|\/\/.*|\/\*[\s\S]*?\*\//g;
const STRING_OR_LAST_COMMA = /("(?:\\.|[^"\\])*")|,(?=\s*[}\]])/g;

const readConfig = (path: string): Config =>
  tryParseJson(readText(path)?.replace(STRING_OR_COMMENT, '$1').replace(STRING_OR_LAST_COMMA, '$1')) ?? {};

const configAt = (path: string) => (statOf(path)?.isDirectory() ? join(path, 'tsconfig.json') : path);

const isBuild = (args: string[]) => /^--?b(uild)?$/.test(args[0] ?? '');

function noEmitIn(path: string, depth = 0): boolean | undefined {
  const config = readConfig(path);
  const locate = (name: string) =>
    [name, `${name}/tsconfig.json`]
      .map((it) => ignoreError(() => createRequire(path).resolve(it)))
      .find((it) => it?.endsWith('.json'));
  const parents = depth < MAX_DEPTH ? [config.extends ?? []].flat().flatMap((name) => locate(name) ?? []) : [];
  const inherited = parents.reduce<boolean | undefined>((value, it) => noEmitIn(it, depth + 1) ?? value, undefined);
  return config.compilerOptions?.noEmit ?? inherited;
}

function buildsNothing(path: string, depth = 0): boolean {
  const { files, include, references = [] } = readConfig(path);
  const isSilent = noEmitIn(path) || (files?.length === 0 && !include?.length);
  const referenced = references.map((it) => configAt(resolve(dirname(path), it.path)));
  return isSilent && depth < MAX_DEPTH && referenced.every((it) => buildsNothing(it, depth + 1));
}

export function onlyChecksTypes(args: string[]): boolean {
  const flag = args.findIndex((arg) => /^--noEmit$/i.test(arg));
  if (flag >= 0) return args[flag + 1] !== 'false';
  if (isBuild(args)) {
    const projects = args.filter((arg) => !arg.startsWith('-') && statOf(arg));
    return (projects.length ? projects : ['.']).every((path) => buildsNothing(configAt(resolve(path))));
  }
  // With source files on its command line, tsc reads no configuration.
  if (args.some((arg) => /\.[cm]?[jt]sx?$/.test(arg))) return false;
  const named = args.find((_arg, at) => /^(-p|--project)$/.test(args[at - 1] ?? ''));
  const project = named ?? folderWith('tsconfig.json', resolve());
  return project !== undefined && noEmitIn(configAt(resolve(project))) === true;
}

/** The flags with which the compiler at `path` emits despite type errors. Undefined if it cannot be made to. */
export function flagsToEmitAnyway(name: string, path: string, args: string[]): string[] | undefined {
  const manifest = 'node_modules/typescript/package.json';
  const version = tryReadJson(join(folderWith(manifest, dirname(path)) ?? '', manifest))?.version ?? '';
  const hasNoCheck = name === 'tsgo' || version.localeCompare('5.6', 'en', { numeric: true }) >= 0;
  if (isBuild(args)) return hasNoCheck ? ['--noCheck'] : undefined;
  return ['--noEmitOnError', 'false', ...(hasNoCheck ? ['--noCheck'] : [])];
}
