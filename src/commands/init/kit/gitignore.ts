import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ignore from 'ignore';
import type { Project } from '../../../project/project.ts';
import { readText } from '../../../shared/files.ts';
import { splitLines } from '../../../shared/text.ts';
import type { FilePlan } from '../plan.ts';
import type { ProjectProfile } from './project-profile.ts';

const path = '.gitignore';
const MARK = '# Added by strut init --kit';
const EVERY_STACK = ['.env', '.env.local', '.env.*.local', '.claude/settings.local.json', '.claude/worktrees/'];

export async function planGitignore({ root, checkout }: Project, { stacks }: ProjectProfile): Promise<FilePlan> {
  const file = join(root, path);
  const text = readText(file);
  const lines = splitLines(text ?? '').map((line) => line.trim());
  if (lines.includes(MARK)) return { path };

  // No gate minds an ignored file, so the block hides nothing that the project tracks or has made an exception for.
  const tracked = (await checkout?.worktree.git.fields(['ls-files', '-z'])) ?? [];
  const excepted = lines.flatMap((line) => /^!\/?(.+)/.exec(line)?.[1] ?? []).filter(ignore.isPathValid);
  const wanted = [...tracked, ...excepted];
  const adds = [...new Set([...EVERY_STACK, ...stacks.flatMap((stack) => stack.ignore)])].filter((pattern) => {
    const rule = ignore().add(pattern);
    return !lines.includes(pattern) && !wanted.some((name) => rule.ignores(name));
  });
  if (!adds.length) return { path };

  const block = [MARK, ...adds, ''];
  if (text === undefined) return { path, adds, content: block.join('\n') };
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const gap = text && eol.repeat(text.endsWith('\n') ? 1 : 2);
  return { path, adds, extendedContent: Buffer.concat([readFileSync(file), Buffer.from(gap + block.join(eol))]) };
}
