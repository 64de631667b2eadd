import type { EventName, HookEvent } from '../engine/event.ts';
import type { Verdict } from '../engine/gate.ts';
import type { Caller, Env } from '../shared/caller.ts';
import type { JsonFields } from './json-fields.ts';
/** An adapter for one client. Only adapters know a client's payload fields, reply fields and variables. */
export interface Client {
  /** Undefined for an event that strut has no part in. */
  readEvent(payload: JsonFields, caller: Caller): HookEvent | undefined;
  /** The JSON that gives the client the decision. The reply is not empty. */
  writeReply(event: EventName, reply: Reply): object;
  /** Called as a session starts. */
  prepareSession(env: Env): void;
  /** Set for a client that does not say who typed a prompt: why human-only commands do not work in its chat. */
  noChatCommands?: string;
}

export interface Reply {
  decision: Verdict['decision'];
  forModel: string;
  forPerson: string;
  /** PostToolUse: what the model is to get in place of the tool's result. */
  output?: object;
}
