import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckKind } from '../../../project/policy/checks-schema.ts';
import type { Project } from '../../../project/project.ts';
import { isAgent } from '../../../shared/caller.ts';
import { statOf } from '../../../shared/files.ts';
import { JsonText } from '../../../shared/parsing/json-text.ts';
import type { FilePlan } from '../plan.ts';
import type { ProjectProfile } from './project-profile.ts';

const path = '.claude/settings.json';
const LISTS = ['allow', 'ask', 'deny'];

/** Not `e2e` or `securityscan`, which often reach beyond the machine. */
const ALLOWED: CheckKind[] = ['fmt', 'lint', 'typecheck', 'test', 'build'];
/** One program and plain words. A rule cannot name a pipeline, and would read `*` as a wildcard. */
const SIMPLE = /^[\w@%+=:,./ -]+$/;

const bash = (command: string) => `Bash(${command} *)`;

function rulesFor({ commands, stacks }: ProjectProfile): [list: string, rule: string][] {
  const allow = commands.filter(({ verb, command }) => ALLOWED.includes(verb) && SIMPLE.test(command));
  const ask = stacks.flatMap(({ manifests, publish }) => [
    ...manifests.map((name) => `Edit(/**/${name})`),
    ...publish.map(bash),
  ]);
  const lists = { allow: allow.map(({ command }) => bash(command)), ask: [...ask, bash('gh release create')] };
  return Object.entries(lists).flatMap(([list, rules]) =>
    [...new Set(rules)].map((rule) => [list, rule] as [string, string]),
  );
}

function withRule(json: JsonText, list: string, rule: string): JsonText {
  if (!json.valueAt(['permissions'])) return json.add([], { [list]: [rule] }, 'permissions');
  if (!json.valueAt(['permissions', list])) return json.add(['permissions'], [rule], list);
  return json.add(['permissions', list], rule);
}

export function planPermissions({ root, caller }: Project, found: ProjectProfile): FilePlan {
  const file = join(root, path);
  // Not `readText`, which drops a byte-order mark.
  const text = statOf(file)?.isFile() ? readFileSync(file, 'utf8') : undefined;
  const json = new JsonText(file, text?.trim() ? text : '{}\n');
  json.assertType([], 'object');
  json.assertType(['permissions'], 'object');
  for (const list of LISTS) json.assertType(['permissions', list], 'array');

  // A rule that the project has in any list stays where the project put it.
  const present = LISTS.flatMap((list) => json.valueAt(['permissions', list]));
  const missing = rulesFor(found).filter(([, rule]) => !present.includes(rule));
  if (!missing.length) return { path };
  if (isAgent(caller.env)) {
    const todo = `${path} was skipped, because an agent may not widen its own permissions. To add them, the person runs \`strut init --kit\` in their own terminal.`;
    return { path, skipped: true, todo };
  }
  const content = missing.reduce((so, [list, rule]) => withRule(so, list, rule), json).text;
  const adds = missing.map(([list, rule]) => `${list} ${rule}`);
  return text === undefined ? { path, adds, content } : { path, adds, extendedContent: Buffer.from(content) };
}
