import { isAbsolute, join } from 'node:path';
import { isWithin, resolveRealPath, statOf } from '../../../../shared/files.ts';
import { tryReadJson } from '../../../../shared/json.ts';
import { foldersAbove, readMatchingFiles } from './project-files.ts';

/** Each captures the module that is missing, or that lacks an export. */
const MODULE_ERRORS = [
  /Cannot find (?:module|package) '([^']+)'/,
  /[Tt]he requested module '([^']+)' (?:does not provide an export|is a CommonJS module)/,
  /Failed to (?:resolve import|resolve entry for package|load url) "?([^\s"]+)/,
  /Could not locate module (\S+) mapped as/,
  /Package import specifier "([^"]+)" is not defined/,
  /Package subpath '[^']+' is not defined by "exports" in (\S+)/,
  /Missing "[^"]+" specifier in "([^"]+)" package/,
  /"[^"]+" is not exported under the conditions .* from package (\S+)/,
  /TS(?:1192|2305|2459|2613|2614|2724): (?:Module )?'"([^"]+)"'/,
  /TS2306: File '([^']+)' is not a module/,
  /Unable to resolve path to module '([^']+)'/,
  /(?:not found|No default export found) in (?:imported module )?['"]([^'"]+)['"].*\bimport(?:-x)?\//,
  /(?:Can't resolve|^)\s*['"]([^'"]+)['"].*\bn(?:ode)?\/no-missing-(?:import|require)/,
];

/** Errors about a missing symbol, which do not say what module it is from. */
const SYMBOL_ERRORS = [
  // A missing export is `undefined` in CommonJS and in Vitest, until it is used.
  /TypeError: (?:.* is not a (?:function|constructor)|Class extends value undefined|Cannot read properties of undefined)/,
  // A property, a parameter or a parameter's type that the code does not have yet.
  /\bTS(?:2339|2345|2353|2551|2554|2561|2694):/,
  // typescript-eslint, on a value whose import did not resolve.
  /Unsafe .*(?:\berror`? (?:typed?|value)|type (?:`?error|that (?:could not|cannot) be resolved)).*@typescript-eslint\/no-unsafe-/,
];

const TYPESCRIPT_SYNTAX = /\bTS1(?!192)\d{3}:/;

/** Whether the specifier matches a `paths` alias in the folder's tsconfig or jsconfig. */
function isAliasIn(dir: string, specifier: string): boolean {
  const aliases = readMatchingFiles([dir], /^[jt]sconfig.*\.json$/).matchAll(/"([^"*]+)(\*?)"\s*:\s*\[\s*"/g);
  return [...aliases].some(([, start = '', star]) => (star ? specifier.startsWith(start) : specifier === start));
}

function isProjectModule(specifier: string, file: string, root: string): boolean {
  const isProjectPath = (path: string) => isWithin(root, path) && !path.slice(root.length).includes('/node_modules/');
  // Vite writes a path from the project's root as if it were absolute.
  if (isAbsolute(specifier)) return !resolveRealPath(specifier).includes('/node_modules/');
  if (/^(\.|#|[@~]\/|\$lib\b)/.test(specifier)) return true;
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? specifier;
  return foldersAbove(file, root).some((dir) => {
    const installed = join(dir, 'node_modules', name);
    if (statOf(installed)) return isProjectPath(resolveRealPath(installed));
    const isFromBaseUrl = name !== specifier && statOf(join(dir, name))?.isDirectory();
    return isFromBaseUrl || tryReadJson(join(dir, 'package.json'))?.name === name || isAliasIn(dir, specifier);
  });
}

export function isMissingJavaScriptCode(message: string, file: string, root: string): boolean {
  if (TYPESCRIPT_SYNTAX.test(message)) return false;
  const lines = message.split('\n');
  const modules = lines.flatMap((line) => MODULE_ERRORS.flatMap((pattern) => pattern.exec(line)?.[1] ?? []));
  if (modules.length) return modules.every((specifier) => isProjectModule(specifier, file, root));
  return SYMBOL_ERRORS.some((pattern) => pattern.test(message));
}
