// AGENTS.md holds what every agent needs. CLAUDE.md imports it, and adds what is specific to Claude Code.
import { join } from 'node:path';
import type { Project } from '../../../project/project.ts';
import { readText, resolveRealPath } from '../../../shared/files.ts';
import { shellQuote, terminalSafe } from '../../../shared/text.ts';
import type { FilePlan } from '../plan.ts';
import { renderKitTemplate } from './files.ts';
import type { ProjectProfile } from './project-profile.ts';

const AGENTS = 'AGENTS.md';
const CLAUDE_NAMES = ['CLAUDE.md', '.claude/CLAUDE.md'];
const MAX_FOLDERS = 15;

const codeCell = (text: string) => `\`${terminalSafe(text).replaceAll('|', '\\|')}\``;

const shellLine = ({ command, folder }: ProjectProfile['commands'][number]) =>
  folder === '.' ? command : `(cd ${shellQuote(`./${folder}`)} && ${command})`;

export function planAgentsMd({ root }: Project, { commands, layout }: ProjectProfile): FilePlan {
  const existing = readText(join(root, AGENTS));
  if (existing !== undefined) {
    const missing = commands.filter(({ command }) => !existing.includes(command)).map((it) => `\`${shellLine(it)}\``);
    const todo = missing.length ? `Add these commands to ${AGENTS}: ${missing.join(', ')}.` : undefined;
    return { path: AGENTS, todo };
  }
  const lines = commands.flatMap((it) => [`# ${it.verb}`, shellLine(it)]);
  if (!commands.some(({ verb }) => verb === 'test'))
    lines.push('# [ADAPT] No test command was found. Give it here, and as checks.test in .strut.yml.');
  const rows = layout
    .slice(0, MAX_FOLDERS)
    .map(({ folder, holds }) => `| ${codeCell(folder)} | ${holds.join(' and ')} files |`);
  const content = renderKitTemplate('instructions/for-agents.md', {
    commands: lines.join('\n'),
    layout: rows.join('\n') || '| [ADAPT] | Where source and tests will go |',
  });
  return { path: AGENTS, content };
}

export function planClaudeMd({ root, policy }: Project): FilePlan {
  for (const path of CLAUDE_NAMES) {
    const text = readText(join(root, path));
    if (text === undefined) continue;
    const imports =
      /@[./]*AGENTS\.md/.test(text) || resolveRealPath(join(root, path)) === resolveRealPath(join(root, AGENTS));
    const missing = [
      ...(imports ? [] : [`the line \`@${path.includes('/') ? '../' : ''}${AGENTS}\``]),
      ...(/cross-file contracts/i.test(text) ? [] : ['a "Cross-file contracts" table of files that change together']),
    ];
    return { path, todo: missing.length ? `Add to ${path} ${missing.join(', and ')}.` : undefined };
  }
  const groups = (policy.gates['file-contracts']?.groups ?? []) as string[][];
  const rows = groups.map((group) => `| ${group.map(codeCell).join(', ')} | [ADAPT] |`);
  const contracts = rows.join('\n') || '| [ADAPT] such as an API schema and its client | What breaks when they drift |';
  return { path: 'CLAUDE.md', content: renderKitTemplate('instructions/for-claude.md', { contracts }) };
}
