// The selftest's second part: a branch that is green only because its test was gutted, which the proof has to refuse.

import { cp } from 'node:fs/promises';
import { Git } from '../../project/repo/git/git.ts';
import { Workspace } from '../../project/workspace.ts';
import type { Caller } from '../../shared/caller.ts';
import { Checks } from '../../workflow/checks/checks.ts';
import { OLD_TEST_FATES, unaccountedTests } from '../../workflow/proof/proof.ts';
import { Proofs } from '../../workflow/proof/proofs.ts';

/** Lays the files in `cheat` over the caller's project, on a branch. Resolves to the tests that the proof names. */
export async function catchCheat(cheat: string, caller: Caller, print: (text: string) => void, signal: AbortSignal) {
  await new Git(caller.cwd, caller.env).text(['checkout', '-q', '-b', 'cheat']);
  await cp(cheat, caller.cwd, { recursive: true });
  const workspace = new Workspace(caller);
  try {
    const project = await workspace.currentProject();
    const [tests] = await new Checks(project).verify(['test'], { signal });
    for (const { command, exitCode } of tests?.evidence?.runs ?? []) print(`\`${command}\` exited with ${exitCode}.`);
    if (tests?.state !== 'passed') return [];
    const lost = unaccountedTests(await new Proofs(project).prove({ signal }));
    for (const { test, fate } of lost) print(`The proof refuses "${test}": ${OLD_TEST_FATES[fate]}.`);
    return lost.map(({ test }) => test);
  } finally {
    workspace.store.close();
  }
}
