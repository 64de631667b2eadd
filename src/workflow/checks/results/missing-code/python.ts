import { join } from 'node:path';
import { listDir, statOf } from '../../../../shared/files.ts';
import { foldersAbove, readMatchingFiles } from './project-files.ts';

/** Each has Python's wording, then mypy's. */
const NO_MODULE = /(?:No module|library stub for module) named ['"](\w+)(\.?)/;
const NO_NAME = /^(?:ImportError: cannot import name '\w+' from|AttributeError: module|Module) ['"](\w+)/m;
const NO_MEMBER =
  /^AttributeError: |^TypeError: .*(unexpected keyword argument|positional arguments? but)|\[(attr-defined|call-arg)\]$/m;
const MANIFESTS = /^(pyproject\.toml|setup\.(py|cfg)|Pipfile|tox\.ini|.*requirements.*\.(txt|in))$/;

export function isMissingPythonCode(error: string, file: string, root: string): boolean {
  const above = foldersAbove(file, root);
  const homes = above.flatMap((dir) => [dir, join(dir, 'src'), join(dir, 'lib')]);
  const exists = (name: string) => homes.some((dir) => statOf(join(dir, name)) ?? statOf(join(dir, `${name}.py`)));
  const lacking = NO_NAME.exec(error)?.[1];
  if (lacking) return exists(lacking);
  const [, top, isInside] = NO_MODULE.exec(error) ?? [];
  if (!top) return NO_MEMBER.test(error);
  // A top-level module that is on disk and yet not found is not installed, which no new code would change.
  if (isInside || exists(top)) return Boolean(isInside) && exists(top);

  // A new top-level module looks just like a third-party one. Projects that have a package put their code in it.
  const hasPackage = homes.some((dir) =>
    listDir(dir).some(({ name }) => !/test/.test(name) && statOf(join(dir, name, '__init__.py'))),
  );
  const requirement = new RegExp(
    String.raw`(^|["'])\s*(py|python-)?${top.replaceAll('_', '[-_]')}\s*([<>=~![;"']|$)`,
    'im',
  );
  const manifests = readMatchingFiles(above, MANIFESTS).join('\n');
  return !hasPackage && !requirement.test(manifests.replace(/^\s*(name|packages|py.modules)\s*=.*/gm, ''));
}
