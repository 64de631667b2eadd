import { readText, resolveRealPath } from '../shared/files.ts';
import { copyEffects, moveEffects } from './copy-and-move.ts';
import type { Effect } from './effect.ts';
import { realLocationNoFollow, resolveToolPath } from './paths.ts';
import type { CallEnvironment } from './program-call.ts';
import type { Replacement, ToolAction } from './tool-action.ts';

export async function effectsOf(action: ToolAction, setting: CallEnvironment): Promise<Effect[]> {
  const target = (path: string) => resolveRealPath(resolveToolPath(path, setting));
  const entry = (path: string) => realLocationNoFollow(resolveToolPath(path, setting));
  const rewrite = (path: string, change: (text: string) => string): Effect[] => [
    { kind: 'write', path: target(path), content: change(readText(target(path)) ?? '') },
  ];
  switch (action.type) {
    case 'read':
      return [{ kind: 'read', path: target(action.path) }];
    case 'write':
      return [{ kind: 'write', path: target(action.path), content: action.content }];
    case 'append':
      return rewrite(action.path, (text) => appended(text, action.text));
    case 'edit':
      return rewrite(action.path, (text) => action.replacements.reduce(replaced, text));
    case 'delete':
      return [{ kind: 'delete', path: entry(action.path) }];
    case 'move':
      return moveEffects(entry(action.from), entry(action.to));
    case 'copy':
      return copyEffects(target(action.from), target(action.to));
    case 'git':
      return [action.effect];
    case 'shell':
      return action.dialect === 'bash'
        ? (await import('./shell/bash.ts')).bashEffects(action.command, setting)
        : (await import('./powershell/powershell.ts')).powershellEffects(action.command, setting);
  }
}

const appended = (text: string, more: string) => (!text || text.endsWith('\n') ? text + more : `${text}\n${more}`);

function replaced(text: string, { old, new: fresh, all }: Replacement): string {
  const [haystack, needle] = [text.replaceAll('\r\n', '\n'), old.replaceAll('\r\n', '\n')];
  // Tools match more loosely than this (quotes, indentation), so text that finds no place here may still land.
  if (!needle || !haystack.includes(needle)) return appended(haystack, fresh);
  return all ? haystack.replaceAll(needle, () => fresh) : haystack.replace(needle, () => fresh);
}
