// Asks strut's hook without starting a process: a link is the relay, held open to the resident.
import type { LinkReply } from '../../../../src/hook/link-protocol.ts';
import type { Client } from './client.d.ts';
import { clientFolder } from './engine.ts';

/** The resident sends a heartbeat twice a second. A cold hook sends none. */
const SILENCE_MS = { held: 2500, cold: 60_000 };
const WATCH_MS = 500;

interface Link {
  token: unknown;
  /** It has reached the resident, so it serves more than one request. */
  isHeld: boolean;
  heardAt: number;
}

/** A link serves one request at a time, so that a slow one holds up no other. */
export interface Links {
  idle?: Link;
  busy: Set<Link>;
  isWatched?: boolean;
}

function close($: Client, { token }: Link): Promise<void> {
  return $.process.close({ token }).catch(() => {});
}

function closeSilent($: Client, { busy }: Links): void {
  for (const link of busy)
    if (Date.now() - link.heardAt > SILENCE_MS[link.isHeld ? 'held' : 'cold']) void close($, link);
}

async function open($: Client, links: Links, mode: 'link' | 'cold'): Promise<Link> {
  if (!links.isWatched) $.clock.every(WATCH_MS, () => closeSilent($, links));
  links.isWatched = true;
  const argv = [`${await clientFolder($)}/strut/hook`, mode];
  const { token } = await $.process.open({ argv, env: await $.process.hookEnv() });
  return { token, isHeld: false, heardAt: Date.now() };
}

/** Undefined if the link ended or fell silent before it answered. */
async function exchange($: Client, link: Link, line: string): Promise<LinkReply | undefined> {
  const { token } = link;
  link.heardAt = Date.now();
  void $.process.send({ token, text: line }).catch(() => {});
  let received = '';
  for (let piece = await $.process.read({ token }); 'text' in piece; piece = await $.process.read({ token })) {
    if (piece.stream !== 'stdout') continue;
    link.heardAt = Date.now();
    link.isHeld ||= !received && piece.text.startsWith('\n');
    received = received ? received + piece.text : piece.text.trimStart();
    if (received && piece.text.endsWith('\n')) return JSON.parse(received);
  }
  return undefined;
}

/** Tries the resident, and then a process of its own. Undefined if strut is not installed, or is broken. */
export async function askHook(
  $: Client,
  links: Links,
  request: object,
): Promise<Exclude<LinkReply, { cold: true }> | undefined> {
  const line = `${JSON.stringify(request)}\n`;
  for (const mode of ['link', 'cold'] as const) {
    const idle = mode === 'link' ? links.idle : undefined;
    if (idle) links.idle = undefined;
    const link = idle ?? (await open($, links, mode).catch(() => undefined));
    if (!link) return undefined;
    links.busy.add(link);
    const reply = await exchange($, link, line).catch(() => undefined);
    links.busy.delete(link);
    if (reply && link.isHeld && !links.idle) links.idle = link;
    // A cold hook still has to start the resident, and then ends by itself.
    else if (reply && !link.isHeld) $.clock.after(SILENCE_MS.held, () => close($, link));
    else void close($, link);
    if (reply && !('cold' in reply)) return reply;
  }
  return undefined;
}
