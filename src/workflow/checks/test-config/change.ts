// Whether a change to a file alters the test command or the runner's configuration, which freeze with the tests.
import { join, posix } from 'node:path';
import type { Project } from '../../../project/project.ts';
import { listDir, readText } from '../../../shared/files.ts';
import { selfAndParents } from '../folder-index.ts';
import { expandScripts } from '../results/expand-scripts.ts';
import { isTestConfigFile, isWhollyTestConfig } from './files.ts';

/** A test command may also run the product itself, or build it. Only a file with a name like these is frozen. */
const HELPER_NAME =
  /(^|[/._-])(tests?|specs?|unit|checks?|setup|ci)([._-][^/]*)?$|(^|\/)\.?(scripts?|ci)\/(?!.*(build|bundle|compile|gen))/i;
/** The word that a command line runs or preloads. */
const EXECUTED =
  /(?:^|[;&|(]|\s(?:-r|--require|--import)[ =])\s*[@-]?(?:\w+=\S*\s+)*(?:(?:npx )?(?:(?:ba|z)?sh|node|tsx|bun|python3?|ruby)\s+(?:-\S+\s+)*)?["']?([\w./-]+)/gm;
const SETUP_FILES = /\b(?:setupFiles\w*|globalSetup|require|file)"? ?: ?(\[[^\]]*|\S+)/g;

const loadTestConfig = () => import('../test-config.ts');

const firstGroups = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([, group = '']) => group);

async function setupFilesIn(dir: string): Promise<string[]> {
  const { testConfigOf } = await loadTestConfig();
  return listDir(dir)
    .filter((entry) => entry.isFile() && isTestConfigFile(entry.name))
    .flatMap(({ name }) => firstGroups(testConfigOf(name, readText(join(dir, name)) ?? ''), SETUP_FILES))
    .flatMap((list) => list.replaceAll('<rootDir>', '.').match(/[\w./-]+/g) ?? []);
}

/** `after` resolves to the new text, which is empty for a deleted file, or to undefined if that cannot be known. */
export async function changesTestConfig(
  { root, policy }: Project,
  path: string,
  before: () => Promise<string>,
  after: () => Promise<string | undefined>,
): Promise<boolean> {
  if (!isTestConfigFile(path) && !HELPER_NAME.test(path)) return false;
  const folders = [...selfAndParents(posix.dirname(path))];
  const dirs = folders.map((folder) => join(root, folder));
  const command = expandScripts(policy.checks.test || 'npm test', dirs);
  if (isTestConfigFile(path)) {
    const text = await after();
    if (text === undefined) return isWhollyTestConfig(path);
    const { testConfigOf } = await loadTestConfig();
    return testConfigOf(path, await before(), command) !== testConfigOf(path, text, command);
  }
  for (const folder of folders) {
    const helpers = [...firstGroups(command, EXECUTED), ...(await setupFilesIn(join(root, folder)))];
    if (helpers.some((helper) => posix.join(folder, helper) === path)) return true;
  }
  return false;
}
