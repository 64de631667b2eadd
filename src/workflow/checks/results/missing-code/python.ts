import { join } from 'node:path';
import { listDir, statOf } from '../../../../shared/files.ts';
import { foldersAbove, readMatchingFiles } from './project-files.ts';

/** Each pattern matches both Python's wording and mypy's. */
const NO_MODULE = /(?:No module|library stub for module) named ['"](\w+)(\.?)/;
const NO_NAME = /^(?:ImportError: cannot import name '\w+' from|AttributeError: module|Module) ['"](\w+)/m;
const NO_MEMBER =
  /^AttributeError: |^TypeError: .*(unexpected keyword argument|positional arguments? but)|\[(attr-defined|call-arg)\]$/m;
const MANIFESTS = /^(pyproject\.toml|setup\.(py|cfg)|Pipfile|tox\.ini|.*requirements.*\.(txt|in))$/;

export function isMissingPythonCode(error: string, file: string, root: string): boolean {
  const folders = foldersAbove(file, root);
  const sourceDirs = folders.flatMap((dir) => [dir, join(dir, 'src'), join(dir, 'lib')]);
  const exists = (name: string) => sourceDirs.some((dir) => statOf(join(dir, name)) ?? statOf(join(dir, `${name}.py`)));
  const moduleWithoutName = NO_NAME.exec(error)?.[1];
  if (moduleWithoutName) return exists(moduleWithoutName);
  const [, topModule, isSubmodule] = NO_MODULE.exec(error) ?? [];
  if (!topModule) return NO_MEMBER.test(error);
  // A top-level module that is on disk but was not found is not installed, and writing code would not fix that.
  if (isSubmodule || exists(topModule)) return Boolean(isSubmodule) && exists(topModule);

  // A new top-level module looks like a third-party one. Assume the latter if the project has a package or requires it.
  const hasPackage = sourceDirs.some((dir) =>
    listDir(dir).some(({ name }) => !/test/.test(name) && statOf(join(dir, name, '__init__.py'))),
  );
  const requirement = new RegExp(
    String.raw`(^|["'])\s*(py|python-)?${topModule.replaceAll('_', '[-_]')}\s*([<>=~![;"']|$)`,
    'im',
  );
  const manifests = readMatchingFiles(folders, MANIFESTS);
  return !hasPackage && !requirement.test(manifests.replace(/^\s*(name|packages|py.modules)\s*=.*/gm, ''));
}
