// Counts false refusals: sends installed packages' `scripts` and README shell blocks to the hook, without running them.
// Usage: npx tsx bench/real-commands.ts [FOLDER...]
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { builtInGates } from '../modules/index.ts';
import { handleHook } from '../src/hook/handle-hook.ts';
import { readText } from '../src/shared/files.ts';
import { createTempFolder } from '../src/shared/temp-folder.ts';
import { bareEnv } from '../tests/support/environment.ts';
import { readAnswer } from '../tests/support/hook-answer.ts';
import { worlds } from '../tests/support/worlds.ts';

const SHELL_BLOCK = /^ *```(?:sh|bash|shell|zsh|console|shell-session)\s*\n(.*?)^ *```/gms;
/** A refusal that names no gate, or says that a gate broke. */
const isCrash = (text: string) => !/^\[/m.test(text) || text.includes('could not do its check');

function commandsIn(name: string, text: string): string[] {
  if (name === 'package.json') {
    try {
      return Object.values(JSON.parse(text).scripts ?? {}).filter((script) => typeof script === 'string');
    } catch {
      return []; // some packages ship broken manifests as fixtures
    }
  }
  return [...text.matchAll(SHELL_BLOCK)].map(([, block = '']) => {
    const prompted = block.match(/(?<=^ *\$ )(?:.*\\\n)*.*/gm);
    return prompted?.join('\n') ?? block;
  });
}

const folders = process.argv.length > 2 ? process.argv.slice(2) : ['node_modules'];
const commands = new Set(
  folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && /^(package\.json|readme\.md)$/i.test(entry.name))
    .flatMap(({ parentPath, name }) => commandsIn(name, readText(join(parentPath, name)) ?? ''))
    .map((command) => command.trim())
    .filter(Boolean),
);

const scratch = createTempFolder('bench');
const cwd = worlds.ready(join(scratch, 'shop')).dir;
const env = { ...bareEnv(join(scratch, 'home')), CLAUDECODE: '1', CLAUDE_PROJECT_DIR: cwd };
const total = { refused: 0, crashed: 0 };
for (const command of commands) {
  const payload = {
    hook_event_name: 'PreToolUse',
    session_id: 'bench',
    cwd,
    tool_name: 'Bash',
    tool_input: { command },
  };
  const { decision, text } = readAnswer(await handleHook(JSON.stringify(payload), { cwd, env }, builtInGates));
  if (decision !== 'deny' && decision !== 'ask') continue;
  total[isCrash(text) ? 'crashed' : 'refused']++;
  console.log(`${JSON.stringify(command)}\n    ${text.match(/^\[.*/m)?.[0] ?? text}`);
}
rmSync(scratch, { recursive: true });
console.log(`${commands.size} distinct commands: ${total.refused} refused, ${total.crashed} crashed`);
process.exitCode = total.crashed ? 1 : 0;
