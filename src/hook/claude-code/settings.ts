// The shape of Claude Code's settings.json, and of strut's hook entries in it.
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
  /** Left out until some project formats, as even a file test would slow every edit. */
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
  // An edit of the policy that ends was allowed by the person.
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
const NEW_FILE = '{}\n';
/** The record of how strut was installed went with its files. */
const MISSING =
  'strut is registered, but its files are gone. Next: in a terminal, run `bash install.sh` in a clone of strut, or `strut install` if it came from npm';

/** Paths as a POSIX shell reads them. */
export interface HookPaths {
  script: string;
  settings: string;
  /** Some project formats. */
  formats?: boolean;
}

const wantedFor = ({ formats }: HookPaths) => REGISTRATIONS.filter(({ toFormat }) => formats || !toFormat);

/** What the entries' removal cannot tell from the text. It holds none of the person's values. */
export interface OriginalSettingsShape {
  /** The whole of a file with no JSON in it, or null for no file. */
  blankFile?: string | null;
  /** The objects and arrays that were there but empty, by dotted path. */
  empty: Record<string, string>;
}

export const settingsPath = (env: Env): string => join(claudeDir(env), 'settings.json');

/** Holds the version of the plugin that installed the runtime. Absent where the settings call strut. */
export const pluginVersionPath = (env: Env): string => join(strutDir(env), 'plugin-version');

/** A tab keeps its entries for a while after an uninstall, so a missing script passes once the settings omit it. */
function commandFor({ event, failClosed, markers }: Registration, paths: HookPaths): string {
  const script = shellQuote(paths.script);
  const folder = markers && shellQuote(posix.join(posix.dirname(paths.script), markers));
  const unmarked = folder ? `[ ! -e ${folder}/"$CLAUDE_CODE_SESSION_ID" ] || ` : '';
  if (!failClosed) return `${unmarked}[ ! -e ${script} ] || ${script} ${event} || exit 1 ${MARK}`;
  const registered = `grep -qsF ${shellQuote(MARK)} ${shellQuote(paths.settings)}`;
  return `[ -x ${script} ] && exec ${script} ${event}; ${registered} || exit 0; echo ${shellQuote(MISSING)} >&2; exit 2 ${MARK}`;
}

/** Where the settings call strut too, the event is left to them. */
function pluginCommandFor({ event, failClosed, markers }: Registration): string {
  const client = `\${CLAUDE_CONFIG_DIR:-$HOME/.claude}`;
  const unmarked = markers ? `[ ! -e "${client}/strut/${markers}/$CLAUDE_CODE_SESSION_ID" ] || ` : '';
  const registered = `grep -qsF ${shellQuote(MARK)} "${client}/settings.json"`;
  const call = `sh "\${CLAUDE_PLUGIN_ROOT}/src/commands/install/shell/plugin-hook.sh" ${event}`;
  return `${unmarked}${registered} || ${failClosed ? `exec ${call}` : `${call} || exit 1`}`;
}

function groupOf({ matcher, failClosed, only }: Registration, command: string, timeout = TIMEOUT_SECONDS) {
  return {
    matcher,
    hooks: [{ type: 'command', if: only, command, timeout, onFailure: failClosed ? 'block' : undefined }],
  };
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
    return ownEntries(this.#json).length > 0;
  }

  /** Each entry that strut's refusals rest on is there, for the tools that it is meant for. */
  get hasRequiredHooks(): boolean {
    const found = ownEntries(this.#json);
    return REGISTRATIONS.every(
      ({ event, matcher, toFormat, only }) =>
        toFormat || only || found.some((it) => it.event === event && it.matcher === matcher),
    );
  }

  /** The events whose entries are missing, repeated, or not as this version writes them. */
  misconfiguredEvents(paths: HookPaths): string[] {
    const found = ownEntries(this.#json);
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

  /** Adds strut's entries to settings that have none. */
  withHooks(paths: HookPaths): { settings: ClaudeSettings; before: OriginalSettingsShape } {
    let json = this.#json;
    if (!json.valueAt(['hooks'])) json = json.add([], {}, 'hooks');
    for (const registration of wantedFor(paths)) {
      const path = ['hooks', registration.event];
      if (!json.valueAt(path)) json = json.add(['hooks'], [], registration.event);
      json = json.add(path, groupFor(registration, paths));
    }
    const containers = [[], ['hooks'], ...REGISTRATIONS.map(({ event }) => ['hooks', event])];
    const empty = containers
      .map((path) => [path.join('.'), this.#json.emptyContainerText(path)])
      .filter(([, text]) => text);
    const blankFile = isBlank(this.text) ? this.text : undefined;
    return {
      settings: new ClaudeSettings(this.file, json.text),
      before: { blankFile, empty: Object.fromEntries(empty) },
    };
  }

  withoutHooks(before: OriginalSettingsShape): ClaudeSettings {
    const entries = ownEntries(this.#json);
    if (!entries.length) return this;
    // From the end, so that the paths still to come stay true.
    const json = entries.reduceRight((left, { path }) => removeUpwards(left, path, before), this.#json);
    const wasBlank = before.blankFile !== undefined && json.emptyContainerText([]);
    return new ClaudeSettings(this.file, wasBlank ? (before.blankFile ?? null) : json.text);
  }
}

const canonical = (entries: object[]): string =>
  JSON.stringify(entries, [...new Set(entries.flatMap(Object.keys))].sort());

function ownEntries(json: JsonText) {
  return Object.entries(json.valueAt(['hooks']) ?? {}).flatMap(([event, groups]) =>
    membersOf(groups).flatMap((group, groupIndex) => {
      const { matcher, hooks } = Object(group);
      return membersOf(hooks)
        .map((hook, index) => ({
          event,
          matcher,
          hook: Object(hook),
          path: ['hooks', event, groupIndex, 'hooks', index],
        }))
        .filter(({ hook }) => String(hook.command).endsWith(MARK));
    }),
  );
}

/** Removes a value, then whatever only existed to hold it. */
function removeUpwards(json: JsonText, path: JsonPath, before: OriginalSettingsShape): JsonText {
  const left = json.remove(path);
  const parent = path.slice(0, -1);
  if (!left.emptyContainerText(parent)) return left;
  const original = before.empty[parent.join('.')];
  if (original) return left.replace(parent, original);
  const isGroupList = parent.length === 4; // its group goes with it, matcher and all
  return parent.length ? removeUpwards(left, isGroupList ? parent.slice(0, -1) : parent, before) : left;
}
