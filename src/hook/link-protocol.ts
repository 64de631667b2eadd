// What the hooks module and strut's hook say to each other over a link, as lines of JSON.

/** A request that is no hook payload: texts that a tool gave, to be masked before anyone keeps them. */
export interface MaskRequest {
  request: 'mask';
  cwd: string;
  texts: string[];
  /** Where the client has saved an output that was too long to show. */
  file?: string;
}

/** The `stdout` of its reply, unless nothing was masked. It gives offsets, since sending a long text back is slow. */
export interface MaskReply {
  mask: string;
  /** For each text, the ranges that stay. A mask goes between them. */
  kept: [start: number, end: number][][];
}

/** What the hook would have printed, and its exit code. Or the resident asks for a process of the caller's own. */
export type LinkReply = { code: number; stdout: string; stderr: string } | { cold: true };
