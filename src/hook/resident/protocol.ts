// The protocol between hook.sh and the resident. Each side first sends its token on a line (see address.ts). Then:
//   request  FOLDER \0 NAME=VALUE \0 … \0 \0 PAYLOAD \0
//   reply    any number of empty lines (heartbeats), then "CODE FD" and, unless FD is 0, the text for that stream and \0;
//            or "cold", then the payload again, for the caller to check in a process of its own
// A link stays open after the same header. Each request is then a line, and so is each reply: a `LinkReply`, after any
// heartbeats. A NUL ends the link.

import type { Caller } from '../../shared/caller.ts';
import { decodeUtf8 } from '../../shared/files.ts';
import type { HookReply } from '../claude-code/reply.ts';
import type { LinkReply } from '../link-protocol.ts';
import { MAX_PAYLOAD_BYTES } from '../read-payload.ts';

export const HEARTBEAT = '\n';
const MAX_HEADER_BYTES = 1 << 20;

export interface ResidentRequest {
  caller: Caller;
  payload: string;
}

/** Puts a request together from the chunks in which it arrives. */
export class RequestReader {
  #header = Buffer.alloc(0);
  #caller: Caller | undefined;
  readonly #chunks: Buffer[] = [];
  #size = 0;

  get isLink(): boolean {
    return this.#caller !== undefined && isFromModule(this.#caller);
  }

  /** Returns the request once it is complete, or once its payload is over the size limit. */
  add(chunk: Buffer): ResidentRequest | undefined {
    const part = this.#caller ? chunk : this.#afterHeader(chunk);
    if (!part || !this.#caller) return undefined;
    if (this.isLink && part.includes(0)) throw new Error('The link has ended.');
    const end = part.indexOf(this.isLink ? '\n' : 0);
    this.#chunks.push(end < 0 ? part : part.subarray(0, end));
    this.#size += part.length;
    if (end < 0 && this.#size <= MAX_PAYLOAD_BYTES + 3) return undefined;
    this.#size = 0;
    return { caller: this.#caller, payload: decodeUtf8(Buffer.concat(this.#chunks.splice(0))) };
  }

  #afterHeader(chunk: Buffer): Buffer | undefined {
    this.#header = Buffer.concat([this.#header, chunk]);
    const end = this.#header.indexOf('\0\0');
    if (end < 0 && this.#header.length > MAX_HEADER_BYTES) throw new Error("The request's header is too long.");
    if (end < 0) return undefined;
    const [cwd = '', ...variables] = this.#header.toString('utf8', 0, end).split('\0');
    const env = Object.fromEntries(
      variables.map((text) => [text.slice(0, text.indexOf('=')), text.slice(text.indexOf('=') + 1)]),
    );
    this.#caller = { cwd, env, viaResident: true };
    return this.#header.subarray(end + 2);
  }
}

export const isFromModule = ({ env }: Caller): boolean => env.STRUT_EVENT === 'link' || env.STRUT_EVENT === 'cold';

export const encodeLinkReply = (reply: LinkReply): string => `${JSON.stringify(reply)}\n`;

export function encodeReply(reply: HookReply, caller: Caller): string {
  if (isFromModule(caller)) return encodeLinkReply(reply);
  const { code, stdout, stderr } = reply;
  const text = (stdout || stderr).replaceAll('\0', '');
  return text ? `${code} ${stdout ? 1 : 2}\n${text}\0` : `${code} 0\n`;
}

/** Hands the call back to hook.sh, with the payload, since hook.sh does not keep a large one. */
export const encodeFallbackReply = ({ payload, caller }: ResidentRequest): string =>
  isFromModule(caller) ? encodeLinkReply({ cold: true }) : `cold\n${payload}`;
