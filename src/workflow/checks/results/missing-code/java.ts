import { readText } from '../../../../shared/files.ts';

const NO_PACKAGE = /package ([\w.]+) does not exist/g;
const NO_SYMBOL =
  /cannot find symbol|does not exist|cannot be applied to|no suitable (method|constructor)|incompatible types|Unresolved reference|Too many arguments|No parameter with name/;

/** The start of a package name that identifies its organisation, such as `com.example`. */
const organisationOf = (name: string): string =>
  name.split('.', name.match(/^(com|org|net|io|dev)\./) ? 2 : 1).join('.');

export function isMissingJavaCode(errors: string, file: string): boolean {
  if (file.includes('/src/main/')) return false;
  const organisation = organisationOf(/^package\s+([\w.]+)/m.exec(readText(file) ?? '')?.[1] ?? '');
  // If there is no class `Tax`, javac reports the `Tax` in `Tax.Rate` as a missing package.
  const isProjectPackage = (name: string) => /^[A-Z]/.test(name) || organisationOf(name) === organisation;
  return NO_SYMBOL.test(errors) && [...errors.matchAll(NO_PACKAGE)].every(([, name = '']) => isProjectPackage(name));
}
