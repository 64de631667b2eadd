// What each of the client's tools, and each MCP file tool, is asked to do.

import type { Replacement, ToolAction } from '../../effects/tool-action.ts';
import { BadInput } from '../../shared/errors.ts';
import { arrayField, asJsonFields, type JsonFields, stringField } from '../json-fields.ts';

type Reader = (input: JsonFields) => ToolAction[];

const PATH_KEYS = [
  'file_path',
  'notebook_path',
  'path',
  'filePath',
  'filepath',
  'relative_path',
  'pathInProject',
  'filename',
  'file',
  'target_file',
];
const CONTENT_KEYS = [
  'content',
  'contents',
  'file_text',
  'text',
  'body',
  'data',
  'code',
  'new_source',
  'code_edit',
  'repl',
  'patch',
  'diff',
];
const OLD_KEYS = ['old_string', 'oldText', 'old_text', 'old_str', 'oldString', 'search', 'needle'];
const NEW_KEYS = [
  'new_string',
  'newText',
  'new_text',
  'new_str',
  'newString',
  'replace',
  'replacement',
  ...CONTENT_KEYS,
];
const FROM_KEYS = ['source', 'src', 'from', 'source_path', 'sourcePath', 'old_path', 'oldPath', ...PATH_KEYS];
const TO_KEYS = [
  'destination',
  'dest',
  'dst',
  'to',
  'target',
  'destination_path',
  'destinationPath',
  'new_path',
  'newPath',
];

/** Applies `read` to the one file that the input names, or to each that it lists. */
const eachFile =
  (read: (path: string, input: JsonFields) => ToolAction): Reader =>
  (input) =>
    [input, ...arrayField(input, 'paths'), ...arrayField(input, 'files')].flatMap((item) => {
      const path = typeof item === 'string' ? item : stringField(asJsonFields(item), ...PATH_KEYS);
      return path ? [read(path, asJsonFields(item))] : [];
    });

const replacementIn = (edit: JsonFields): Replacement[] => {
  const fresh = stringField(edit, ...NEW_KEYS);
  return fresh === undefined
    ? []
    : [{ old: stringField(edit, ...OLD_KEYS) ?? '', new: fresh, all: edit.replace_all === true }];
};

const read = eachFile((path) => ({ type: 'read', path }));
const remove = eachFile((path) => ({ type: 'delete', path }));
const append = eachFile((path, input) => ({ type: 'append', path, text: stringField(input, ...CONTENT_KEYS) ?? '' }));
const create = eachFile((path, input) => ({ type: 'write', path, content: stringField(input, ...CONTENT_KEYS) }));
const write: Reader = (input) => (input.mode === 'append' ? append : create)(input);

const edit = eachFile((path, input) => {
  const replacements = [input, ...arrayField(input, 'edits').map(asJsonFields)].flatMap(replacementIn);
  return replacements.length ? { type: 'edit', path, replacements } : { type: 'write', path };
});

const transfer =
  (type: 'move' | 'copy'): Reader =>
  (input) => {
    const [from, to] = [stringField(input, ...FROM_KEYS), stringField(input, ...TO_KEYS)];
    return from && to ? [{ type, from, to }] : edit(input); // such as renaming a symbol
  };

const shell =
  (dialect: 'bash' | 'powershell'): Reader =>
  (input) => {
    const command = stringField(input, 'command');
    return command ? [{ type: 'shell', dialect, command }] : [];
  };

/** A glob such as `.env*` is as good as naming the file. */
const filesNamedByGlob: Reader = (input) => {
  const name = /^(?:\*\*\/)?\*?([^*?{[]+)\*?$/.exec(stringField(input, 'glob') ?? '')?.[1];
  return name ? [{ type: 'read', path: `${stringField(input, 'path') ?? '.'}/${name}` }] : [];
};

const exitWorktree: Reader = ({ action, discard_changes }) =>
  action === 'remove' ? [{ type: 'remove-worktree', path: '.', withCommits: discard_changes === true }] : [];

const BUILT_IN = new Map<string, Reader>([
  ['Read', read],
  ['Grep', (input) => (input.output_mode === 'content' ? [...read(input), ...filesNamedByGlob(input)] : [])],
  ['Write', write],
  ['Edit', edit],
  ['MultiEdit', edit],
  ['NotebookEdit', edit],
  ['Bash', shell('bash')],
  ['Monitor', shell('bash')],
  ['PowerShell', shell('powershell')],
  ['ExitWorktree', exitWorktree],
  // Cursor's own.
  ['Shell', shell(process.platform === 'win32' ? 'powershell' : 'bash')],
  ['StrReplace', edit],
  ['Delete', remove],
]);

/** MCP servers share no schema, so a tool is known by the words of its name. The first match counts. */
const MCP_VERBS: [RegExp, Reader][] = [
  [/\b(create|make) (dir|directory|folder)\b|\b(list|search|find|info|stat|tree)\b(?!.*\breplace\b)/, () => []],
  [/^(read|get|view|cat|open)\b|\bread$/, read],
  [/\b(move|rename)\b/, transfer('move')],
  [/\bcopy\b/, transfer('copy')],
  [/\b(edit|editor|replace|patch|insert|update|apply|modify|lines|symbol)\b/, edit],
  [/\b(delete|remove|unlink)\b/, remove],
  [/\bappend\b/, append],
  [/\b(write|create|save|put)\b/, write],
];

/** With one of these, the path is on some service and not on this disk. */
const REMOTE_KEYS = ['owner', 'repo', 'repository', 'project_id', 'bucket', 'url'];

function mcpActions(name: string, input: JsonFields): ToolAction[] {
  if (input.dryRun === true || input.dry_run === true || REMOTE_KEYS.some((key) => key in input)) return [];
  if (input.command === 'view') return read(input);
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[_-]/g, ' ')
    .toLowerCase();
  return MCP_VERBS.find(([verbs]) => verbs.test(words))?.[1](input) ?? [];
}

/** These tools always change something. If strut finds no change in such a call, it has misread the input. */
const CHANGES = /^(?:Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|Shell|StrReplace|Delete)$/;
const TEXT_KEYS = ['command', 'content', 'contents', 'new_string', 'new_source'];

function builtInActions(tool: string, input: JsonFields): ToolAction[] {
  const actions = BUILT_IN.get(tool)?.(input) ?? [];
  if (!CHANGES.test(tool)) return actions;
  const odd = TEXT_KEYS.find((key) => typeof (input[key] ?? '') !== 'string');
  if (!odd && (actions.length || input.command === '')) return actions;
  const fault = odd ? `a ${odd} that is not text` : 'no path or command';
  throw new BadInput(`The hook payload gives ${tool} ${fault}, so strut cannot judge the call.`);
}

export function parseToolActions(tool: string, input: JsonFields): ToolAction[] {
  const mcpName = /^mcp__.+__(.+)$/.exec(tool)?.[1];
  return mcpName ? mcpActions(mcpName, input) : builtInActions(tool, input);
}

const QUEUES_PROMPT = /^(?:CronCreate|ScheduleWakeup|SendMessage|Skill)$|^mcp__.*(?:schedul|cron)/i;

export const extractQueuedPrompt = (tool: string, input: JsonFields): string | undefined =>
  QUEUES_PROMPT.test(tool) ? stringField(input, 'prompt', 'message', 'args') : undefined;
