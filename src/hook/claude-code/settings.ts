// The shape of Claude Code's settings.json, and of strut's hook entries and permission rules in it.
import { join, posix } from 'node:path';
import type { EventName } from '../../engine/event.ts';
import { POST_CHECK_FOLDER } from '../../engine/post-check/post-check.ts';
import { claudeDir, type Env, strutDir } from '../../shared/caller.ts';
import { type JsonPath, JsonText } from '../../shared/parsing/json-text.ts';
import { shellQuote } from '../../shared/text.ts';
import { FORMATTING_FOLDER } from '../../workflow/checks/formatting-marker.ts';

interface Registration {
  event: EventName;
  matcher?: string;
  /** Whether a hook that breaks refuses the event. */
  failClosed?: boolean;
  /** A folder beside the hook. strut starts only if it holds a file named for the session. */
  markers?: string;
  /** Registered only once some project turns `format` on, as even a test for a file would slow every edit. */
  toFormat?: boolean;
  /** A permission rule. The client starts nothing for a call that it does not match. */
  only?: string;
}

const SHELL_TOOLS = 'Bash|PowerShell';
/** In any folder, as the client's permission rules spell it. */
const POLICY_FILES = '//**/.strut.y*ml';

const REGISTRATIONS: readonly Registration[] = [
  { event: 'SessionStart' },
  { event: 'UserPromptSubmit' },
  { event: 'PreToolUse', matcher: '*', failClosed: true },
  { event: 'PostToolUse', matcher: SHELL_TOOLS, markers: POST_CHECK_FOLDER },
  { event: 'PostToolUse', matcher: 'Write|Edit|MultiEdit', markers: FORMATTING_FOLDER, toFormat: true },
  // If an edit of the policy runs to its end, the person has allowed it, and so accepted what it loosens.
  { event: 'PostToolUse', matcher: 'Write', markers: POST_CHECK_FOLDER, only: `Write(${POLICY_FILES})` },
  { event: 'PostToolUse', matcher: 'Edit', markers: POST_CHECK_FOLDER, only: `Edit(${POLICY_FILES})` },
  { event: 'PostToolUseFailure', matcher: SHELL_TOOLS, markers: POST_CHECK_FOLDER },
  { event: 'ConfigChange' },
  { event: 'PreCompact' },
  { event: 'Stop' },
  { event: 'SessionEnd' },
];

/** Ends each of strut's commands, and tells them from anyone else's. */
const MARK = '# strut-hook';
const TIMEOUT_SECONDS = 60;
/** The plugin's first SessionStart may compile SQLite. */
const SETUP_SECONDS = 600;
const ALLOW_LIST = ['permissions', 'allow'];
const NEW_FILE = '{}\n';
/** With its files gone, strut cannot tell how it was installed, so this names every way. */
const MISSING =
  'strut is registered, but its files are gone. Next: in a terminal, run `bash install.sh` in a clone of strut, or `strut install` if it came from npm';

/** Paths as a POSIX shell reads them. */
export interface HookPaths {
  script: string;
  settings: string;
  /** Some project has the `format` module on. */
  formats?: boolean;
}

const wantedFor = ({ formats }: HookPaths) => REGISTRATIONS.filter(({ toFormat }) => formats || !toFormat);

/** What an uninstall needs to put the file back as it was. It holds none of the person's values. */
export interface OriginalSettingsShape {
  /** The whole of a file with no JSON in it, or null for no file. */
  blankFile?: string | null;
  /** The objects and arrays that were there but empty, by dotted path. */
  empty: Record<string, string>;
  /** The permission rules that strut added. One that the person had already is not among them, and so stays. */
  rules?: string[];
}

export const settingsPath = (env: Env): string => join(claudeDir(env), 'settings.json');

/** Holds the version of the plugin that installed the runtime. Absent where the settings call strut. */
export const pluginVersionPath = (env: Env): string => join(strutDir(env), 'plugin-version');

/** An open session keeps its hook entries after an uninstall. So a missing script is no error once the settings no longer name it. */
function commandFor({ event, failClosed, markers }: Registration, paths: HookPaths): string {
  const script = shellQuote(paths.script);
  const folder = markers && shellQuote(posix.join(posix.dirname(paths.script), markers));
  const unmarked = folder ? `[ ! -e ${folder}/"$CLAUDE_CODE_SESSION_ID" ] || ` : '';
  if (!failClosed) return `${unmarked}[ ! -e ${script} ] || ${script} ${event} || exit 1 ${MARK}`;
  const registered = `grep -qsF ${shellQuote(MARK)} ${shellQuote(paths.settings)}`;
  return `[ -x ${script} ] && exec ${script} ${event}; ${registered} || exit 0; echo ${shellQuote(MISSING)} >&2; exit 2 ${MARK}`;
}

/** If settings.json also has strut's hooks, the plugin's do nothing, so that no event is handled twice. */
function pluginCommandFor({ event, failClosed, markers }: Registration): string {
  const client = `\${CLAUDE_CONFIG_DIR:-$HOME/.claude}`;
  const unmarked = markers ? `[ ! -e "${client}/strut/${markers}/$CLAUDE_CODE_SESSION_ID" ] || ` : '';
  const registered = `grep -qsF ${shellQuote(MARK)} "${client}/settings.json"`;
  const call = `sh "\${CLAUDE_PLUGIN_ROOT}/src/commands/install/shell/plugin-hook.sh" ${event}`;
  return `${unmarked}${registered} || ${failClosed ? `exec ${call}` : `${call} || exit 1`}`;
}

function groupOf({ matcher, failClosed, only }: Registration, command: string, timeout = TIMEOUT_SECONDS) {
  const onFailure = failClosed ? 'block' : undefined;
  return { matcher, hooks: [{ type: 'command', if: only, command, timeout, onFailure }] };
}

const groupFor = (registration: Registration, paths: HookPaths) =>
  groupOf(registration, commandFor(registration, paths));

/** What the plugin's hooks file holds. */
export function pluginHooks(): object {
  const hooks: Record<string, object[]> = {};
  for (const registration of REGISTRATIONS) {
    const { event } = registration;
    const timeout = event === 'SessionStart' ? SETUP_SECONDS : TIMEOUT_SECONDS;
    hooks[event] = [...(hooks[event] ?? []), groupOf(registration, pluginCommandFor(registration), timeout)];
  }
  return { hooks };
}

const isBlank = (text: string | null): boolean => !text?.trim();

const membersOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The text of a settings file, which is null where there is no file. */
export class ClaudeSettings {
  readonly #json: JsonText;

  constructor(
    readonly file: string,
    readonly text: string | null,
  ) {
    this.#json = new JsonText(file, isBlank(text) ? NEW_FILE : (text as string));
    this.#json.assertType([], 'object');
    this.#json.assertType(['hooks'], 'object');
    for (const { event } of REGISTRATIONS) this.#json.assertType(['hooks', event], 'array');
  }

  /** The value at a dotted key. */
  get(key: string): unknown {
    return this.#json.valueAt(key.split('.'));
  }

  get hooksDisabled(): boolean {
    return this.get('disableAllHooks') === true;
  }

  /** strut's command for an event, in settings or in the plugin's hooks file. */
  hookCommandFor(event: EventName): string | undefined {
    const hooks = membersOf(this.#json.valueAt(['hooks', event])).flatMap((group) => membersOf(Object(group).hooks));
    return hooks.map((hook) => String(Object(hook).command)).find((command) => command.includes(MARK));
  }

  /** Undefined where the file does not name the plugin, from whichever marketplace. */
  get enablesPlugin(): boolean | undefined {
    const plugins = Object.entries(this.#json.valueAt(['enabledPlugins']) ?? {});
    const ours = plugins.filter(([id]) => id.startsWith('strut@'));
    return ours.length ? ours.some(([, enabled]) => enabled) : undefined;
  }

  get hasStrutHooks(): boolean {
    return strutEntries(this.#json).length > 0;
  }

  /** Every hook entry that the gates need is there, with the right matcher. */
  get hasRequiredHooks(): boolean {
    const found = strutEntries(this.#json);
    return REGISTRATIONS.every(
      ({ event, matcher, toFormat, only }) =>
        toFormat || only || found.some((it) => it.event === event && it.matcher === matcher),
    );
  }

  /** The events whose entries are missing, repeated, or not as this version writes them. */
  misconfiguredEvents(paths: HookPaths): string[] {
    const found = strutEntries(this.#json);
    return [...new Set([...REGISTRATIONS, ...found].map(({ event }) => event))].filter((event) => {
      const wanted = wantedFor(paths)
        .filter((it) => it.event === event)
        .map((it) => groupFor(it, paths));
      const actual = found.filter((it) => it.event === event);
      return (
        canonical(wanted.map(({ matcher, hooks }) => ({ matcher, ...hooks[0] }))) !==
        canonical(actual.map(({ matcher, hook }) => ({ matcher, ...hook })))
      );
    });
  }

  /** Those of `rules` that are in no list yet. None where `permissions` is so malformed that nothing can be added. */
  missingRules(rules: readonly string[]): string[] {
    const [permissions = {}, allow = []] = [this.get('permissions'), this.#json.valueAt(ALLOW_LIST)];
    if (!permissions || typeof permissions !== 'object' || Array.isArray(permissions) || !Array.isArray(allow))
      return [];
    const present = ['allow', 'ask', 'deny'].flatMap((list) => this.get(`permissions.${list}`));
    return rules.filter((rule) => !present.includes(rule));
  }

  /** Adds strut's hook entries to settings that have none, and allows `rules`. */
  withStrut(
    paths: HookPaths,
    rules: readonly string[] = [],
  ): { settings: ClaudeSettings; before: OriginalSettingsShape } {
    const added = this.missingRules(rules);
    const members = [
      ...wantedFor(paths).map((it) => ({ list: ['hooks', it.event], value: groupFor(it, paths) })),
      ...added.map((value) => ({ list: ALLOW_LIST, value })),
    ];
    const json = members.reduce((edited, { list, value }) => appendTo(edited, list, value), this.#json);
    const empty = [[], ...members.flatMap(({ list }) => [list.slice(0, 1), list])]
      .map((path) => [path.join('.'), this.#json.emptyContainerText(path)])
      .filter(([, text]) => text);
    const blankFile = isBlank(this.text) ? this.text : undefined;
    const before = { blankFile, empty: Object.fromEntries(empty), rules: added };
    return { settings: new ClaudeSettings(this.file, json.text), before };
  }

  withoutStrut(before: OriginalSettingsShape): ClaudeSettings {
    const rules = membersOf(this.#json.valueAt(ALLOW_LIST)).flatMap((rule, index, all) =>
      before.rules?.includes(rule as string) && all.indexOf(rule) === index ? [[...ALLOW_LIST, index]] : [],
    );
    const paths = [...strutEntries(this.#json).map(({ path }) => path), ...rules];
    if (!paths.length) return this;
    // From the end, so that the indexes still to come stay valid.
    const json = paths.reduceRight((left, path) => removeWithEmptyParents(left, path, before), this.#json);
    const wasBlank = before.blankFile !== undefined && json.emptyContainerText([]);
    return new ClaudeSettings(this.file, wasBlank ? (before.blankFile ?? null) : json.text);
  }
}

/** Appends to the list at `SECTION.KEY`, and creates both if need be. */
function appendTo(json: JsonText, [section = '', key = '']: string[], value: unknown): JsonText {
  if (!json.valueAt([section])) return json.add([], { [key]: [value] }, section);
  return json.valueAt([section, key]) ? json.add([section, key], value) : json.add([section], [value], key);
}

const canonical = (entries: object[]): string =>
  JSON.stringify(entries, [...new Set(entries.flatMap(Object.keys))].sort());

function strutEntries(json: JsonText) {
  return Object.entries(json.valueAt(['hooks']) ?? {}).flatMap(([event, groups]) =>
    membersOf(groups).flatMap((group, groupIndex) => {
      const { matcher, hooks } = Object(group);
      const list = ['hooks', event, groupIndex, 'hooks'];
      return membersOf(hooks)
        .map((hook, index) => ({ event, matcher, hook: Object(hook), path: [...list, index] }))
        .filter(({ hook }) => String(hook.command).endsWith(MARK));
    }),
  );
}

/** Removes a value, then whatever only existed to hold it. */
function removeWithEmptyParents(json: JsonText, path: JsonPath, before: OriginalSettingsShape): JsonText {
  const left = json.remove(path);
  const parent = path.slice(0, -1);
  if (!left.emptyContainerText(parent)) return left;
  const original = before.empty[parent.join('.')];
  if (original) return left.replace(parent, original);
  const isGroupList = parent.length === 4; // its group goes with it, matcher and all
  return parent.length ? removeWithEmptyParents(left, isGroupList ? parent.slice(0, -1) : parent, before) : left;
}
