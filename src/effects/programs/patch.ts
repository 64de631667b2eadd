import { ignoreError } from '../../shared/errors.ts';
import { splitLines } from '../../shared/text.ts';
import { emitDelete, emitWrite, entryForArg, joinUnlessAbsolute, peekContent } from '../file-effects.ts';
import type { ProgramCall, ProgramHandler } from '../program-call.ts';

export interface PatchOptions {
  /** Leading folders to drop from each name. Absent keeps only the last part, as `patch` does. */
  strip?: number;
  dir?: string;
  reverse?: boolean;
  /** The file to change, whatever the patch names. */
  file?: string;
}

interface Section {
  /** `from` is absent for a created file, and `to` for a deleted one. */
  from?: string;
  to?: string;
  keepsSource: boolean;
  lines: string[];
}

function fileNameOf(header: string): string | undefined {
  const name = (header.split('\t')[0] ?? '').trim().replace(/^"(.*)"$/, '$1');
  return name === '/dev/null' ? undefined : name;
}

/** Splits a diff by its file headers alone: agents miscount the lines of a hunk, and `patch` often accepts that. */
function splitByFile(text: string): Section[] {
  const sections: Section[] = [];
  const lines = splitLines(text);
  let awaitsNames = false;
  for (const [at, line] of lines.entries()) {
    const [, left, right] = /^diff --git (\S+) (\S+)$/.exec(line) ?? [];
    const next = lines[at + 1] ?? '';
    const isHeader = /^--- .*\n\+\+\+ |^\*\*\* (?!\d+,?\d* \*).*\n--- /.test(`${line}\n${next}`);
    if (left || (isHeader && !awaitsNames)) sections.push({ from: left, to: right, keepsSource: true, lines: [] });
    const section = sections.at(-1);
    if (!section) continue;
    if (isHeader) Object.assign(section, { from: fileNameOf(line.slice(4)), to: fileNameOf(next.slice(4)) });
    if (line.startsWith('rename from ')) section.keepsSource = false;
    if (line.startsWith('deleted file mode ')) section.to = undefined;
    if (left || isHeader) awaitsNames = !isHeader;
    section.lines.push(line);
  }
  return sections;
}

async function applySection(before: string | undefined, { lines }: Section, reverse?: boolean) {
  const { applyPatch, parsePatch, reversePatch } = await import('diff');
  const patch = ignoreError(() => parsePatch(`${lines.join('\n')}\n`)[0]);
  if (before === undefined || !patch?.hunks.length) return undefined;
  return ignoreError(() => applyPatch(before, reverse ? reversePatch(patch) : patch)) || undefined;
}

/** Emits what applying a diff would do. Text that cannot be known makes the run opaque. */
export async function emitPatchEffects(
  call: ProgramCall,
  text: string | undefined,
  { strip = -1, dir, reverse, file }: PatchOptions,
): Promise<void> {
  const sections = splitByFile(text ?? '');
  const stripped = (name: string) => name.split(/\/+/).slice(strip).join('/');
  const pathOf = (name?: string) => name && joinUnlessAbsolute(dir, file ?? stripped(name));
  if (!sections.length) file ? emitWrite(call, joinUnlessAbsolute(dir, file)) : call.markOpaque();
  for (const section of sections) {
    const names = [pathOf(section.from), pathOf(section.to)];
    const [from, to] = reverse ? names.reverse() : names;
    // In `diff a.js.orig a.js` the names differ, and the one that exists is meant.
    const target = to && from && section.keepsSource && !entryForArg(call, to) && entryForArg(call, from) ? from : to;
    const source = section.keepsSource ? target : from;
    const before = from && source ? await peekContent(call, source)() : '';
    if (from && (!target || !section.keepsSource)) emitDelete(call, from);
    if (target) emitWrite(call, target, await applySection(before, section, reverse));
  }
}

export const patch: ProgramHandler = async (call) => {
  const options = call.options({
    withValue: '-p --strip -d --directory -i --input -o --output -r --reject-file -F --fuzz -z --suffix -B -D -V -Y -g',
  });
  const [file, patchFile = options.value('-i --input') ?? '-'] = options.operands;
  const [strip, output] = [options.value('-p --strip'), options.value('-o --output')];
  if (options.has('--dry-run --check -C --version --help') || output === '-') return;
  if (output) return emitWrite(call, output);
  const patchOptions = { dir: options.value('-d --directory'), reverse: options.has('-R --reverse'), file };
  const text = await peekContent(call, patchFile)();
  await emitPatchEffects(call, text, { ...patchOptions, strip: strip ? Number(strip) : undefined });
};
