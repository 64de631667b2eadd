import { isAbsolute } from 'node:path';
import { isWithin } from '../../../../shared/files.ts';
import { foldersAbove, readMatchingFiles } from './project-files.ts';

const NO_FILE = /^LoadError: cannot load such file -- (\S+)/;
const NO_SYMBOL = /^(NameError: uninitialized constant|NoMethodError: |ArgumentError: (wrong number|unknown keyword))/;
const DEPENDENCY = /(?:\bgem|_dependency)[ (]+["']([\w.-]+)/g;

export function isMissingRubyCode(error: string, file: string, root: string): boolean {
  const path = NO_FILE.exec(error)?.[1];
  if (!path) return NO_SYMBOL.test(error);
  if (isAbsolute(path)) return isWithin(root, path);
  // `require 'tax'` may mean lib/tax.rb or a gem. It is a gem only if the project declares one of that name.
  const manifests = readMatchingFiles(foldersAbove(file, root), /^Gemfile$|\.gemspec$/);
  const withoutSeparators = (name: string) => name.replace(/[-_/]/g, '');
  const wanted = [path, path.split('/')[0] ?? ''].map(withoutSeparators);
  return ![...manifests.matchAll(DEPENDENCY)].some(([, gem = '']) => wanted.includes(withoutSeparators(gem)));
}
