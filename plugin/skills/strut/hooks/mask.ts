// Has the engine mask the secrets in a tool's result.
import type { MaskReply, MaskRequest } from '../../../../src/hook/link-protocol.ts';
import type { Client } from './client.d.ts';
import { askHook, type Links } from './link.ts';

/** No secret is shorter. */
const MIN_LENGTH = 6;
/** Even with every character escaped, a request stays under the hook's limit. */
const MAX_REQUEST = 2_000_000;
/** Fields that name something, or hold an image or a document. */
const NOT_TEXT = /^(type|id|tool_use_id|base64|signature|persistedOutputPath)$/;

function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return value.length < MIN_LENGTH ? value : change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (!value || typeof value !== 'object' || /^(image|audio|document)$/.test(`${Object(value).type}`)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, NOT_TEXT.test(key) ? item : mapTexts(item, change)]),
  );
}

/** Cut at the ends of lines, which few secrets span. */
function piecesOf(text: string): string[] {
  if (text.length <= MAX_REQUEST) return [text];
  const end = text.lastIndexOf('\n', MAX_REQUEST - 1) + 1 || MAX_REQUEST;
  return [text.slice(0, end), ...piecesOf(text.slice(end))];
}

/** A masked copy of any JSON value, or undefined if it holds no secret. If strut is broken, reading has to go on working. */
export async function maskValue<Value>($: Client, links: Links, value: Value): Promise<Value | undefined> {
  const pieces = new Set<string>();
  mapTexts(value, (text) => {
    for (const piece of piecesOf(text)) pieces.add(piece);
    return text;
  });
  const batches: string[][] = [];
  let room = 0;
  for (const piece of pieces) {
    if (piece.length > room) room = batches.push([]) && MAX_REQUEST;
    batches.at(-1)?.push(piece);
    room -= piece.length;
  }
  const masked = new Map<string, string>();
  for (const texts of batches) {
    const cwd = await $.session.cwd();
    const request: MaskRequest = { request: 'mask', cwd, texts, file: Object(value).persistedOutputPath };
    const { mask, kept = [] }: Partial<MaskReply> = JSON.parse((await askHook($, links, request))?.stdout || '{}');
    for (const [at, ranges] of kept.entries()) {
      const text = texts[at] ?? '';
      if (ranges.length > 1) masked.set(text, ranges.map((range) => text.slice(...range)).join(mask));
    }
  }
  const apply = (text: string) =>
    piecesOf(text)
      .map((piece) => masked.get(piece) ?? piece)
      .join('');
  return masked.size ? (mapTexts(value, apply) as Value) : undefined;
}
