import { readText, resolveRealPath } from '../shared/files.ts';
import { copyEffects, moveEffects } from './copy-and-move.ts';
import type { Effect } from './effect.ts';
import { realLocationNoFollow, resolveToolPath } from './paths.ts';
import type { CallEnvironment } from './program-call.ts';
import type { Replacement, ToolAction } from './tool-action.ts';

/** What a tool action would do, without doing it. The shell interpreters are loaded only for a shell command. */
export async function effectsOf(action: ToolAction, environment: CallEnvironment): Promise<Effect[]> {
  const target = (path: string) => resolveRealPath(resolveToolPath(path, environment));
  const entry = (path: string) => realLocationNoFollow(resolveToolPath(path, environment));
  const rewrite = (path: string, change: (text: string) => string, more?: { appends: true }): Effect[] => [
    { kind: 'write', path: target(path), content: change(readText(target(path)) ?? ''), ...more },
  ];
  switch (action.type) {
    case 'read':
      return [{ kind: 'read', path: target(action.path) }];
    case 'write':
      return [{ kind: 'write', path: target(action.path), content: action.content }];
    case 'append':
      return rewrite(action.path, (text) => appendLine(text, action.text), { appends: true });
    case 'edit':
      return rewrite(action.path, (text) => action.replacements.reduce(applyReplacement, text));
    case 'delete':
      return [{ kind: 'delete', path: entry(action.path) }];
    case 'move':
      return moveEffects(entry(action.from), entry(action.to));
    case 'copy':
      return copyEffects(target(action.from), target(action.to));
    case 'remove-worktree': {
      const path = environment.worktreeAt(target(action.path))?.root;
      const dropsCommits = action.withCommits;
      return path ? [{ kind: 'hazard', path, hazard: { name: 'remove-worktree' }, discards: ['.'], dropsCommits }] : [];
    }
    case 'git':
      return [action.effect];
    case 'shell':
      return (await import('./shell-effects.ts')).shellEffects(action, environment);
  }
}

const appendLine = (text: string, more: string) => (!text || text.endsWith('\n') ? text + more : `${text}\n${more}`);

function applyReplacement(text: string, { old, new: newText, all }: Replacement): string {
  const [haystack, needle] = [text.replaceAll('\r\n', '\n'), old.replaceAll('\r\n', '\n')];
  // Edit tools forgive differences in quotes and indentation, so an edit that matches nothing here may still be
  // applied. Append its new text, so that the gates see it.
  if (!needle || !haystack.includes(needle)) return appendLine(haystack, newText);
  return all ? haystack.replaceAll(needle, () => newText) : haystack.replace(needle, () => newText);
}
