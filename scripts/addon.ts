// Gives this checkout an SQLite addon that loads in this Node, for the tests. `strut install` does that for an install.
import { withAddon } from '../src/commands/install/sqlite-addon.ts';
import { errorMessage } from '../src/shared/errors.ts';
import { runtimeRoot } from '../src/shared/runtime.ts';

await withAddon(runtimeRoot(), process.env, async (built) => {
  if (built) throw new Error('node_modules is a link or is read-only, so it was left without the SQLite addon.');
}).catch((error) => {
  console.error(errorMessage(error));
  process.exitCode = 1;
});
