import { readText } from '../../../../shared/files.ts';

const NO_PACKAGE = /package ([\w.]+) does not exist/g;
const NO_SYMBOL =
  /cannot find symbol|does not exist|cannot be applied to|no suitable (method|constructor)|incompatible types|Unresolved reference|Too many arguments|No parameter with name/;

/** As in `com.example`. */
const ownerOf = (name: string): string => name.split('.', name.match(/^(com|org|net|io|dev)\./) ? 2 : 1).join('.');

export function isMissingJavaCode(errors: string, file: string): boolean {
  if (file.includes('/src/main/')) return false;
  const own = ownerOf(/^package\s+([\w.]+)/m.exec(readText(file) ?? '')?.[1] ?? '');
  // javac takes the `Tax` of `Tax.Rate` for a package when there is no such class.
  const isOwn = (name: string) => /^[A-Z]/.test(name) || ownerOf(name) === own;
  return NO_SYMBOL.test(errors) && [...errors.matchAll(NO_PACKAGE)].every(([, name = '']) => isOwn(name));
}
