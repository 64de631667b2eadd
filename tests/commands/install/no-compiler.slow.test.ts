// From Node 22.14, no way to install needs python, make or a compiler. The Nodes take turns, as each install takes a while.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { ROOT } from '../../support/environment.ts';
import { scratchDir } from '../../support/scratch.ts';
import { WAYS, withoutCompiler } from './machine.ts';
import { RECENT_NODES } from './nodes.ts';
import { ADDON, freshClone, terminal } from './npm.ts';

vi.setConfig({ testTimeout: 600_000 });

const PACK = 'npm pack --pack-destination ~ && TARBALL=$(echo ~/strut-*.tgz)';

const terminalOn = (turn: number) =>
  terminal(scratchDir(), withoutCompiler(scratchDir(), RECENT_NODES[turn % RECENT_NODES.length]?.path ?? ''));

describe.skipIf(!RECENT_NODES.length)('with no compiler', () => {
  test.each(Object.entries(WAYS).map(([way, line], turn) => ({ way, line, turn })))(
    '$way gives an install whose database opens',
    async ({ way, line, turn }) => {
      const { must } = terminalOn(turn);
      await must(way === 'tarball' ? `${PACK} && ${line}` : line, freshClone());
      await must('echo "- [ ] T001 Sum the cart" >TODO.md && strut tasks claim T001 --session ann');
      expect(await must('strut tasks status')).toMatch(/T001.*ann/);
    },
  );

  test("install.sh --dev sets up the tests' tools", async () => {
    const clone = freshClone();
    // The first Node's npm is the oldest, which runs every install script unless told not to.
    const { must } = terminalOn(0);
    await must('bash install.sh --dev', clone);
    expect(await must('node_modules/.bin/claude --version', clone)).toContain('Claude Code');
    expect(existsSync(join(clone, 'node_modules/better-sqlite3', ADDON))).toBe(false);
  });
});

test("the lock file names no registry, so npm uses each person's own", () => {
  expect(readFileSync(join(ROOT, 'package-lock.json'), 'utf8')).not.toContain('"resolved"');
});
