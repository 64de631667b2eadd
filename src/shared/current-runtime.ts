// The file `current` in strut's folder names the installed runtime in one line. `launch.sh` reads it too.
import { join } from 'node:path';
import { readText, statOf } from './files.ts';

const FORMAT = 1;

export interface InstalledRuntime {
  name: string;
  root: string;
  /** The path of the Node that it was installed with. */
  node: string;
  /** That Node's ABI version, which a native addon built for it shares. */
  abi: string;
}

export const currentRuntimeFile = (dir: string): string => join(dir, 'current');

export const runtimesFolder = (dir: string): string => join(dir, 'runtime');

export const isInstalled = (dir: string): boolean => statOf(currentRuntimeFile(dir)) !== undefined;

export const formatCurrentRuntime = ({ name, abi, node }: InstalledRuntime): string =>
  `${FORMAT} ${name} ${abi} ${node}\n`;

export function currentRuntime(dir: string): InstalledRuntime | undefined {
  const [, name, abi, node] = /^\d+ (\w+) (\d+) (.+)\n$/.exec(readText(currentRuntimeFile(dir)) ?? '') ?? [];
  return name && abi && node ? { name, abi, node, root: join(runtimesFolder(dir), name) } : undefined;
}
