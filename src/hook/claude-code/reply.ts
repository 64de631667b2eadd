/** How the hook's process ends. */
export interface HookReply {
  code: 0 | 1 | 2;
  stdout: string;
  stderr: string;
}

export const EMPTY_REPLY: HookReply = { code: 0, stdout: '', stderr: '' };

/** Exit 2 stops a tool call. On other events it would trap the session or swallow the person's prompt. */
export const buildErrorReply = (event: string | undefined, cause: string): HookReply => ({
  code: event === undefined || event === 'PreToolUse' ? 2 : 1,
  stdout: '',
  stderr: `[strut] ${cause}\n`,
});
