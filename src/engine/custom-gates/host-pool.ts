// The processes that run modules, one for each folder, kept while its content is the same.
import type { ProjectFinder } from '../../project/project.ts';
import { HostProcess, ModuleTimeoutError } from './host-process.ts';
import type { DescribeJob, HostJob, ModuleMetadata, ModuleSources } from './protocol.ts';

const MAX_HOSTS = 8;
const MAX_DESCRIPTIONS = 256;

class Host extends HostProcess {
  readonly #descriptions = new Map<string, ModuleMetadata>();
  /** One hook call may dispatch many times, and waits for a module that hangs only once. */
  readonly #hangs = new WeakMap<ProjectFinder, Map<string, ModuleTimeoutError>>();

  async ask(job: HostJob, workspace: ProjectFinder): Promise<unknown> {
    const hangs = this.#hangs.get(workspace) ?? new Map();
    if (hangs.has(job.id)) throw hangs.get(job.id);
    return this.run(job, workspace.caller.env).catch((error) => {
      if (error instanceof ModuleTimeoutError) this.#hangs.set(workspace, hangs.set(job.id, error));
      throw error;
    });
  }

  async describe(job: DescribeJob, workspace: ProjectFinder): Promise<ModuleMetadata> {
    const key = `${job.path} ${JSON.stringify(job.chosen)}`;
    const description = this.#descriptions.get(key) ?? ((await this.ask(job, workspace)) as ModuleMetadata);
    if (this.#descriptions.size < MAX_DESCRIPTIONS) this.#descriptions.set(key, description);
    return description;
  }
}

/** Children belong to the whole process, whichever caller started them. The least recently used comes first. */
const hosts = new Map<string, Host>();

const isSame = ({ files }: ModuleSources, other: ModuleSources) =>
  files.length === other.files.length &&
  files.every(({ path, text }, at) => other.files[at]?.path === path && other.files[at].text === text);

export function getModuleHost(folder: ModuleSources): Host {
  const key = `${folder.strutDir}\n${folder.dir}`;
  const last = hosts.get(key);
  const host = last && isSame(last.folder, folder) ? last : new Host(folder);
  if (host !== last) last?.stopWhenIdle();
  hosts.delete(key);
  hosts.set(key, host);
  for (const [oldest, spare] of [...hosts].slice(0, -MAX_HOSTS)) {
    hosts.delete(oldest);
    spare.stopWhenIdle();
  }
  return host;
}
