// Tool calls with the right verdict, one JSON object a line in tests/modules/cases. They are model-labelled, from the docs.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ROOT } from './environment.ts';
import { secrets } from './secrets.ts';
import type { WorldName } from './worlds.ts';

export interface Case {
  world: WorldName;
  /** The gate that must refuse the call, or put it to the person. With neither, the call must pass. */
  deny?: string;
  ask?: string;
  cwd?: string;
  bash?: string;
  read?: string;
  write?: string;
  edit?: string;
  old?: string;
  content?: string;
  repeat?: number;
  tool?: string;
  input?: object;
  payload?: object;
}

const CASES = join(ROOT, 'tests', 'modules', 'cases');

export const caseLines = (): { at: string; line: string; world: WorldName }[] =>
  readdirSync(CASES).flatMap((file) =>
    readFileSync(join(CASES, file), 'utf8')
      .split('\n')
      .flatMap((line, index) => (line ? [{ at: `${file}:${index + 1}`, line, world: JSON.parse(line).world }] : [])),
  );

/** Fills in `{{repo}}`, `{{home}}` and the names of the made-up secrets. */
export function readCase(line: string, repo: string, home: string): Case {
  const words: Record<string, string> = { ...secrets, repo, home };
  return JSON.parse(
    line.replace(/\{\{(\w+)\}\}/g, (all, key) => (key in words ? JSON.stringify(words[key]).slice(1, -1) : all)),
  );
}

/** The PreToolUse fields of a case's call. */
export function callOf(given: Case, repo: string): { cwd: string; tool_name: string; tool_input: object } {
  const cwd = resolve(repo, given.cwd ?? '.');
  const call = (tool_name: string, tool_input: object) => ({ cwd, tool_name, tool_input, ...given.payload });
  const file_path = resolve(cwd, given.read ?? given.write ?? given.edit ?? '');
  if (given.bash) return call('Bash', { command: given.bash });
  if (given.read) return call('Read', { file_path });
  if (given.write)
    return call('Write', { file_path, content: (given.content ?? 'export const x = 1;\n').repeat(given.repeat ?? 1) });
  if (given.edit)
    return call('Edit', {
      file_path,
      old_string: given.old ?? 'export',
      new_string: given.content ?? 'export const extra = 1;\nexport',
    });
  return call(given.tool ?? '', given.input ?? {});
}
