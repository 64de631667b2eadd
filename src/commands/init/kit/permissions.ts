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
const AUTO_ALLOWED: CheckKind[] = ['fmt', 'lint', 'typecheck', 'test', 'build'];
/** One program and plain words. A permission rule cannot name a pipeline, and would read `*` as a wildcard. */
const SIMPLE_COMMAND = /^[\w@%+=:,./ -]+$/;

const bashRule = (command: string) => `Bash(${command} *)`;
const editRule = (name: string) => `Edit(/**/${name})`;

function rulesFor({ commands, stacks }: ProjectProfile): (readonly [list: string, rule: string])[] {
  const checks = commands.filter(({ verb, command }) => AUTO_ALLOWED.includes(verb) && SIMPLE_COMMAND.test(command));
  const ask = stacks.flatMap(({ manifests, publish }) => [...manifests.map(editRule), ...publish.map(bashRule)]);
  const inList = (list: string, rules: string[]) => [...new Set(rules)].map((rule) => [list, rule] as const);
  const allow = checks.map(({ command }) => bashRule(command));
  return [...inList('allow', allow), ...inList('ask', [...ask, bashRule('gh release create')])];
}

function withRule(json: JsonText, list: string, rule: string): JsonText {
  if (!json.valueAt(['permissions'])) return json.add([], { [list]: [rule] }, 'permissions');
  if (!json.valueAt(['permissions', list])) return json.add(['permissions'], [rule], list);
  return json.add(['permissions', list], rule);
}

/** Lets the agent run the project's checks unprompted, and has it ask before it changes dependencies or publishes. */
export function planPermissions({ root, caller }: Project, profile: ProjectProfile): FilePlan {
  const file = join(root, path);
  // Not `readText`, which drops a byte-order mark.
  const text = statOf(file)?.isFile() ? readFileSync(file, 'utf8') : undefined;
  const json = new JsonText(file, text?.trim() ? text : '{}\n');
  json.assertType([], 'object');
  json.assertType(['permissions'], 'object');
  for (const list of LISTS) json.assertType(['permissions', list], 'array');

  // A rule that the project has in any list stays where the project put it.
  const present = LISTS.flatMap((list) => json.valueAt(['permissions', list]));
  const missing = rulesFor(profile).filter(([, rule]) => !present.includes(rule));
  if (!missing.length) return { path };
  if (isAgent(caller.env)) {
    const todo = `${path} was skipped, because an agent may not widen its own permissions. To add them, the person runs \`strut init --kit\` in their own terminal.`;
    return { path, skipped: true, todo };
  }
  const content = missing.reduce((edited, [list, rule]) => withRule(edited, list, rule), json).text;
  const adds = missing.map(([list, rule]) => `${list} ${rule}`);
  return text === undefined ? { path, adds, content } : { path, adds, extendedContent: Buffer.from(content) };
}
