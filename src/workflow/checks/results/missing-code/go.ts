import { readText } from '../../../../shared/files.ts';
import { foldersAbove, readMatchingFiles } from './project-files.ts';

const NO_PACKAGE =
  /(?:no required module provides|cannot find module providing) package ([^\s;:]+)|package (\S+) is not in/g;
const NO_SYMBOL =
  /\bundefined\b|unknown field|(too many|not enough) arguments|assignment mismatch|cannot use .* in argument|does not implement|\(no value\) used as value|no non-test Go files/;

export function isMissingGoCode(errors: string, file: string, root: string): boolean {
  if (!file.endsWith('_test.go') || errors.includes('syntax error')) return false;
  const packages = [...errors.matchAll(NO_PACKAGE)].map(([, external, local]) => `${external ?? local}/`);
  if (packages.length) {
    const module = /^module\s+"?([^\s"]+)/m.exec(readMatchingFiles(foldersAbove(file, root), /^go\.mod$/))?.[1];
    return packages.every((name) => name.startsWith(`${module}/`));
  }
  // `undefined: strings` in a test that uses `strings.Cut` is a forgotten import, not missing code.
  const source = readText(file) ?? '';
  const isForgottenImport = (line: string) => {
    const name = /undefined: ([a-z][a-z\d]*)$/.exec(line)?.[1];
    return name !== undefined && new RegExp(String.raw`\b${name}\.[A-Z]`).test(source);
  };
  return errors.split('\n').some((line) => NO_SYMBOL.test(line) && !isForgottenImport(line));
}
