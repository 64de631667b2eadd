// Claude Code's record of a session: one JSON entry a line, and a file of its own for each subagent.
// The output of `claude -p --output-format stream-json` has the same entries, with the folder given only once.

import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { BadInput, ignoreError } from '../../shared/errors.ts';
import { decodeUtf8, statOf, walkFiles } from '../../shared/files.ts';
import { streamLines } from '../../shared/stream-lines.ts';
import { arrayField, asJsonFields, type JsonFields, stringField } from '../json-fields.ts';

const MAX_LINE_BYTES = 64 << 20;
const EXTENSION = /\.jsonl$/i;
const WHERE = 'Claude Code keeps them as ~/.claude/projects/PROJECT/SESSION.jsonl.';
const ENTRY_TYPES = ['user', 'assistant', 'system', 'summary', 'queue-operation', 'file-history-snapshot'];

export interface TranscriptCall {
  line: number;
  id?: string;
  time?: string;
  /** The subagent's type, when one made the call. */
  agent?: string;
  /** The folder that the call was made in, and the one that the file began in. */
  cwd?: string;
  startedIn?: string;
  /** What the client would have sent to PreToolUse. */
  payload: string;
}

export interface UnreadableLine {
  line: number;
  unreadable: string;
}

/** A folder's transcripts, or a session's followed by its subagents'. A fork repeats its original, so older comes first. */
export function findTranscripts(path: string): string[] {
  const stats = statOf(path);
  if (!stats) throw new BadInput(`There is no transcript at ${path}. ${WHERE}`);
  const within = [...walkFiles(stats.isDirectory() ? path : join(path.replace(EXTENSION, ''), 'subagents'))]
    .filter((file) => EXTENSION.test(file))
    .map((file) => ({ file, born: statOf(file)?.birthtimeMs ?? 0 }))
    .sort((a, b) => a.born - b.born || a.file.localeCompare(b.file))
    .map(({ file }) => file);
  if (!stats.isDirectory()) return [path, ...within];
  if (!within.length) throw new BadInput(`${path} holds no transcript. ${WHERE}`);
  return within;
}

export const notATranscriptError = (path: string): BadInput =>
  new BadInput(`${path} is no Claude Code transcript: that is UTF-8, with one JSON entry on each line. ${WHERE}`);

/** From Windows, `C:\shop` is read as Git Bash spells it, `/c/shop`. */
const localPath = (path: string): string =>
  process.platform !== 'win32' && /^[a-z]:[\\/]/i.test(path)
    ? `/${path.charAt(0).toLowerCase()}${path.slice(2).replaceAll('\\', '/')}`
    : path;

function withLocalPaths(input: JsonFields): JsonFields {
  const paths = Object.entries(input).filter(([key, value]) => /path$/i.test(key) && typeof value === 'string');
  return { ...input, ...Object.fromEntries(paths.map(([key, path]) => [key, localPath(String(path))])) };
}

/** Older clients put a subagent's entries inside the session's `progress` entries. */
function blocksOf(entry: JsonFields): JsonFields[] {
  const { message } = entry.type === 'progress' ? asJsonFields(asJsonFields(entry.data).message) : entry;
  return arrayField(asJsonFields(message), 'content').map(asJsonFields);
}

export class Transcript {
  /** Some line has been an entry that the client writes. */
  isRecognised = false;
  #startedIn: string | undefined;

  constructor(private readonly path: string) {}

  async *calls(): AsyncGenerator<TranscriptCall | UnreadableLine> {
    let line = 0;
    for await (const bytes of streamLines(createReadStream(this.path, { highWaterMark: 1 << 20 }), MAX_LINE_BYTES)) {
      line++;
      if (!bytes) yield { line, unreadable: 'The line is longer than 64 MiB.' };
      // Most of a transcript is tool results, which need no parsing.
      else if (!this.#startedIn || bytes.includes('"tool_use"')) yield* this.#callsIn(bytes, line);
    }
  }

  *#callsIn(bytes: Buffer, line: number): Generator<TranscriptCall | UnreadableLine> {
    const entry = ignoreError(() => asJsonFields(JSON.parse(decodeUtf8(bytes))));
    if (!entry) {
      if (bytes.includes('"tool_use"')) yield { line, unreadable: 'The line is not complete JSON.' };
      return;
    }
    this.isRecognised ||= ENTRY_TYPES.includes(stringField(entry, 'type') ?? '');
    const given = stringField(entry, 'cwd');
    const cwd = given ? localPath(given) : this.#startedIn;
    this.#startedIn ??= cwd;
    const isSubagent = entry.isSidechain === true || entry.type === 'progress' || Boolean(entry.parent_tool_use_id);
    const agent = isSubagent ? (stringField(entry, 'attributionAgent') ?? 'subagent') : undefined;
    for (const block of blocksOf(entry).filter(({ type }) => type === 'tool_use')) {
      const id = stringField(block, 'id');
      const payload = JSON.stringify({
        hook_event_name: 'PreToolUse',
        session_id: stringField(entry, 'sessionId', 'session_id'),
        agent_type: agent,
        tool_name: block.name,
        tool_use_id: id,
        tool_input: withLocalPaths(asJsonFields(block.input)),
      });
      yield { line, id, time: stringField(entry, 'timestamp'), agent, cwd, startedIn: this.#startedIn, payload };
    }
  }
}
