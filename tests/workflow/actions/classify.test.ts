import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { modifiersForPaths } from '../../../src/workflow/contracts/path-modifiers.ts';
import { asPerson } from '../../support/running-workflow.ts';
import { scene } from '../../support/scene.ts';
import { CLASSIFY, complete, hand, LAST, owing, read, running, SCAN } from '../contracts/handing.ts';

const TRUSTED = `auth.ts src/auth/index.ts src/Auth/User.cs src/auth-token.js src/authToken.js src/useAuth.ts
  src/AuthGuard.tsx lib/user_auth.py src/OAuthClient.java src/auth.service.ts app/authorization.rb db/schema.rb
  prisma/schema.prisma supabase/migrations/1.sql db/rls.sql src/db/schema.ts src/security/headers.ts pkg/crypto/aes.go
  src/tenant.ts src/audit-log.ts src/Authentication/Handler.cs`.split(/\s+/);
const PLAIN = `src/author.ts src/authors/list.ts src/AuthorCard.tsx src/coauthor.ts src/getAuthor.ts src/urls.py
  src/oracle.ts src/lessons.ts src/auditorium.ts src/form/schema.ts src/lieutenant.ts src/AUTHORS.ts tests/auth.test.ts
  docs/auth.md specs/001-auth/spec.md`.split(/\s+/);

test('the default patterns know a trust path by whole words', async () => {
  const found = await asPerson(scene('ready'), async (project) => modifiersForPaths(project, [...TRUSTED, ...PLAIN]));
  expect(found).toEqual({ trust: TRUSTED });
});

const adding = (path: string, layer = 'server') => ({ new_files: [{ path, layer }] });
const reading = { files: [...SCAN.files, { path: 'src/auth.tsx', layer: 'ui', role: 'reference' }] };

test.each([
  ['a file that is only read', reading, []],
  ['a test', adding('tests/auth.test.tsx', 'ui'), []],
  ['a risk signal', { risk_signals: [{ kind: 'auth', path: 'src/cart.js', evidence: 'A role check.' }] }, ['trust']],
  ['a trust path', adding('src/login.js'), ['trust']],
  ["the scanner's layers", adding('src/view.js', 'ui'), ['decompose']],
  ['layers that the scanner missed', adding('db/migrations/2.sql'), ['trust', 'decompose']],
  ["a project's own modifier", adding('src/pay/card.js'), ['billing']],
])('classify, given %s', async (_, scan, on: string[]) => {
  const files = {
    '.strut.yml': 'classify: { paths: { billing: [src/pay/] } }',
    'src/auth.tsx': 'a',
    '.gitignore': 'auth.tsx',
  };
  const s = await running([owing('scan'), CLASSIFY, LAST], files);
  await hand(s, 'scan', { ...SCAN, ...scan });
  await complete(s);
  // Neither a scan that was swapped afterwards nor a planted result has any say.
  s.repo.put({ '.pipeline/scan.json': JSON.stringify(SCAN), '.pipeline/classification.json': '{"trust":false}' });
  await complete(s);
  const { reasons, ...flags } = JSON.parse(read(s, '.pipeline/classification.json'));
  expect(flags).toEqual(Object.fromEntries(['trust', 'decompose', 'billing'].map((name) => [name, on.includes(name)])));
  expect(Object.keys(reasons)).toEqual(on);
  expect(existsSync(join(s.dir, '.pipeline/must-never.md'))).toBe(on.includes('trust'));
});
