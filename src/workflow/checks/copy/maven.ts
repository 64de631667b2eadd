// A local Maven repository for a copy: the person's downloads, without the project's own modules.

import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { type Env, homeDir } from '../../../shared/caller.ts';
import { ignoreError } from '../../../shared/errors.ts';
import { entryExists, listDir, readText, statOf } from '../../../shared/files.ts';

async function readXml(file: string) {
  const { XMLParser } = await import('fast-xml-parser');
  // Maven will report a syntax error.
  return ignoreError(() => new XMLParser({ parseTagValue: false }).parse(readText(file) ?? '')) ?? {};
}

/** Fills `to` with symlinks to everything in `from` except the `hidden` paths, each given as a list of folder names. */
function linkAllBut(from: string, to: string, hidden: string[][]): void {
  mkdirSync(to, { recursive: true });
  for (const name of new Set([...listDir(from).map((it) => it.name), ...hidden.flatMap((it) => it.slice(0, 1))])) {
    const below = hidden.filter(([first]) => first === name).map((path) => path.slice(1));
    if (below.some((path) => !path.length)) continue;
    if (below.length) linkAllBut(join(from, name), join(to, name), below);
    else if (!entryExists(join(to, name))) symlinkSync(join(from, name), join(to, name));
  }
}

/** The copy then loads no module from an earlier `mvn install`, and its own installs replace none of the person's. */
export async function prepareMavenRepository(poms: readonly string[], env: Env, supportDir: string): Promise<Env> {
  if (!poms.length) return {};
  const home = homeDir(env);
  const configured: string | undefined = (await readXml(join(home, '.m2', 'settings.xml'))).settings?.localRepository;
  const shared = configured?.replace(/\$\{(user\.home|env\.HOME)\}/, home) || join(home, '.m2', 'repository');
  if (!statOf(shared)) return {};
  const projectModules: string[][] = [];
  for (const pom of poms) {
    const { groupId, artifactId, parent } = (await readXml(pom)).project ?? {};
    projectModules.push([...`${groupId ?? parent?.groupId}`.split('.'), `${artifactId}`]);
  }
  const repository = join(supportDir, 'maven');
  linkAllBut(shared, repository, projectModules);
  return { MAVEN_OPTS: [env.MAVEN_OPTS, `-Dmaven.repo.local=${repository}`].filter(Boolean).join(' ') };
}
