import { builtInGates } from '../../../modules/index.ts';
import { replay } from '../../../src/commands/replay/replay.ts';
import { bareEnv } from '../../support/environment.ts';
import { scratchDir } from '../../support/scratch.ts';
import { secrets } from '../../support/secrets.ts';

export const LEAK = `const token = '${secrets.github_token}';`;
export const run = (file: string, home = scratchDir(), policy?: string) =>
  replay([file], policy, { cwd: home, env: bareEnv(home) }, builtInGates);
