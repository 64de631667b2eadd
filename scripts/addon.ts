// Gives this checkout an SQLite addon that loads in this Node, for the tests. `strut install` does that for an install.
import { messageOf } from '../src/base/errors.ts';
import { runtimeRoot } from '../src/base/runtime.ts';
import { withAddon } from '../src/install/addon.ts';

await withAddon(runtimeRoot(), process.env, async (built) => {
  if (built) throw new Error('node_modules is a link or is read-only, so it was left without the SQLite addon.');
}).catch((error) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
