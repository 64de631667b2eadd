import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ignore from 'ignore';
import type { Project } from '../../../project/project.ts';
import { readText } from '../../../shared/files.ts';
import { splitLines } from '../../../shared/text.ts';
import type { FilePlan } from '../plan.ts';
import type { ProjectProfile } from './project-profile.ts';

const path = '.gitignore';
const MARKER = '# Added by strut init --kit';
const ALWAYS_IGNORED = ['.env', '.env.local', '.env.*.local', '.claude/settings.local.json', '.claude/worktrees/'];

/** Appends a block of patterns for the project's languages, once. */
export async function planGitignore({ root, checkout }: Project, { stacks }: ProjectProfile): Promise<FilePlan> {
  const file = join(root, path);
  const text = readText(file);
  const lines = splitLines(text ?? '').map((line) => line.trim());
  if (lines.includes(MARKER)) return { path };

  // Gates skip ignored files, so leave out any pattern that matches a tracked file or one of the project's `!` lines.
  const tracked = (await checkout?.worktree.git.fields(['ls-files', '-z'])) ?? [];
  const excepted = lines.flatMap((line) => /^!\/?(.+)/.exec(line)?.[1] ?? []).filter(ignore.isPathValid);
  const mustStayVisible = [...tracked, ...excepted];
  const adds = [...new Set([...ALWAYS_IGNORED, ...stacks.flatMap((stack) => stack.ignore)])].filter((pattern) => {
    const rule = ignore().add(pattern);
    return !lines.includes(pattern) && !mustStayVisible.some((name) => rule.ignores(name));
  });
  if (!adds.length) return { path };

  const block = [MARKER, ...adds, ''];
  if (text === undefined) return { path, adds, content: block.join('\n') };
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const gap = text && eol.repeat(text.endsWith('\n') ? 1 : 2);
  return { path, adds, extendedContent: Buffer.concat([readFileSync(file), Buffer.from(gap + block.join(eol))]) };
}
