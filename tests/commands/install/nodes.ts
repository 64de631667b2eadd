// The Nodes that the tests can run: this one, and those in OTHER_NODES, a list like PATH. Each has its npm and headers.
import { delimiter } from 'node:path';
import { output } from './machine.ts';

const paths = [process.execPath, ...(process.env.OTHER_NODES?.split(delimiter) ?? [])].filter(Boolean);

const nodes = paths.map((path) => {
  const [version = '', nodeApi] = output(path, ['-p', 'process.version + " " + process.versions.napi']).split(' ');
  return { path, version, isRecent: Number(nodeApi) >= 10 };
});

/** Those that the prebuilt SQLite addon fits: 22.14 and later. */
export const RECENT_NODES = nodes.filter(({ isRecent }) => isRecent);

/** One that needs an addon of its own. */
export const OLD_NODE = nodes.find(({ isRecent }) => !isRecent);
