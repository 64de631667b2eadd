// Claude Code's record of a session: one JSON entry a line, and a file of its own for each subagent.
// The output of `claude -p --output-format stream-json` has the same entries, with the folder given only once.
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { BadInput } from '../base/errors.ts';
import { decode, statOf, walk } from '../base/files.ts';
import { streamLines } from '../base/stream-lines.ts';
import { type Fields, fieldsOf, listIn, textIn } from './fields.ts';

const MAX_LINE_BYTES = 64 << 20;
const EXTENSION = /\.jsonl$/i;
const WHERE = 'Claude Code keeps them as ~/.claude/projects/PROJECT/SESSION.jsonl.';
const ENTRY_TYPES = ['user', 'assistant', 'system', 'summary', 'queue-operation', 'file-history-snapshot'];

export interface PastCall {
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

export interface Unreadable {
  line: number;
  unreadable: string;
}

/** A folder's transcripts, or a session's followed by its subagents'. A fork repeats its original, so older comes first. */
export function transcriptsAt(path: string): string[] {
  const stats = statOf(path);
  if (!stats) throw new BadInput(`There is no transcript at ${path}. ${WHERE}`);
  const within = [...walk(stats.isDirectory() ? path : join(path.replace(EXTENSION, ''), 'subagents'))]
    .filter((file) => EXTENSION.test(file))
    .map((file) => ({ file, born: statOf(file)?.birthtimeMs ?? 0 }))
    .sort((a, b) => a.born - b.born || a.file.localeCompare(b.file))
    .map(({ file }) => file);
  if (!stats.isDirectory()) return [path, ...within];
  if (!within.length) throw new BadInput(`${path} holds no transcript. ${WHERE}`);
  return within;
}

export const notATranscript = (path: string): BadInput =>
  new BadInput(`${path} is no Claude Code transcript: that is UTF-8, with one JSON entry on each line. ${WHERE}`);

/** From Windows, `C:\shop` is read as Git Bash spells it, `/c/shop`. */
const localPath = (path: string): string =>
  process.platform !== 'win32' && /^[a-z]:[\\/]/i.test(path)
    ? `/${path.charAt(0).toLowerCase()}${path.slice(2).replaceAll('\\', '/')}`
    : path;

const withLocalPaths = (input: Fields): Fields =>
  Object.fromEntries(
    Object.entries(input).map(([key, value]) => [
      key,
      /path$/i.test(key) && typeof value === 'string' ? localPath(value) : value,
    ]),
  );

function parse(bytes: Buffer): Fields | undefined {
  try {
    return fieldsOf(JSON.parse(decode(bytes)));
  } catch {
    return undefined;
  }
}

/** Older clients put a subagent's entries inside the session's `progress` entries. */
const blocksOf = (entry: Fields): Fields[] =>
  listIn(fieldsOf((entry.type === 'progress' ? fieldsOf(fieldsOf(entry.data).message) : entry).message), 'content').map(
    fieldsOf,
  );

export class Transcript {
  /** Some line has been an entry that the client writes. */
  isRecognised = false;
  #startedIn: string | undefined;

  constructor(private readonly path: string) {}

  async *calls(): AsyncGenerator<PastCall | Unreadable> {
    let line = 0;
    for await (const bytes of streamLines(createReadStream(this.path, { highWaterMark: 1 << 20 }), MAX_LINE_BYTES)) {
      line++;
      if (!bytes) yield { line, unreadable: 'The line is longer than 64 MiB.' };
      // Most of a transcript is tool results, which need no parsing.
      else if (!this.#startedIn || bytes.includes('"tool_use"')) yield* this.#callsIn(bytes, line);
    }
  }

  *#callsIn(bytes: Buffer, line: number): Generator<PastCall | Unreadable> {
    const entry = parse(bytes);
    if (!entry) {
      if (bytes.includes('"tool_use"')) yield { line, unreadable: 'The line is not complete JSON.' };
      return;
    }
    this.isRecognised ||= ENTRY_TYPES.includes(textIn(entry, 'type') ?? '');
    const given = textIn(entry, 'cwd');
    const cwd = given ? localPath(given) : this.#startedIn;
    this.#startedIn ??= cwd;
    const isSubagent = entry.isSidechain === true || entry.type === 'progress' || Boolean(entry.parent_tool_use_id);
    const agent = isSubagent ? (textIn(entry, 'attributionAgent') ?? 'subagent') : undefined;
    for (const block of blocksOf(entry).filter(({ type }) => type === 'tool_use')) {
      const id = textIn(block, 'id');
      const payload = JSON.stringify({
        hook_event_name: 'PreToolUse',
        session_id: textIn(entry, 'sessionId', 'session_id'),
        agent_type: agent,
        tool_name: block.name,
        tool_use_id: id,
        tool_input: withLocalPaths(fieldsOf(block.input)),
      });
      yield { line, id, time: textIn(entry, 'timestamp'), agent, cwd, startedIn: this.#startedIn, payload };
    }
  }
}
