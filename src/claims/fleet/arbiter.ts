import type { Project } from '../../project/project.ts';
import type { Arbiter } from '../arbiter.ts';

export const arbiterFor = async (_project: Project): Promise<Arbiter | undefined> => undefined;

export function keepAlive(_project: Project, _owner: string): void {}
