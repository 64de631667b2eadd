import { expect, test } from 'vitest';
import { agentCommandPrefixes } from '../../../src/commands/driver/project-commands.ts';
import type { Files } from '../../support/repo.ts';
import { asPerson } from '../../support/running-workflow.ts';
import { scene } from '../../support/scene.ts';
import { repo } from '../../support/worlds.ts';

const policy = (checks: object) => ({ '.strut.yml': JSON.stringify({ checks }) });

test.each<[string, Files, string[]]>([
  ['an npm script', {}, ['npm run test', 'npm test']],
  ['Prettier', { ...policy({ test: 'node --test' }), '.prettierrc': '{}' }, ['node --test', 'npx prettier']],
  [
    'a Python module',
    policy({ test: 'uv run python3 -m pytest' }),
    ['uv run pytest', 'uv run python -m pytest', 'uv run python3 -m pytest'],
  ],
  ['commands that are joined', policy({ test: 'make db && go test ./...' }), ['go test', 'make db']],
  ['a line that no rule of the client can hold', policy({ test: 'node --test $(ls tests)' }), []],
])("with %s, a driver's agents may run the project's commands", async (_, files, prefixes) => {
  const here = scene((dir) => repo(dir, files));
  expect((await asPerson(here, agentCommandPrefixes)).sort()).toEqual(prefixes);
});
