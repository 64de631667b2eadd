/**
 * The variables that Claude Code gives its hooks and the agent's shell. This is the one part of its adapter, in
 * src/hook/claude-code, that every group needs: a command in the agent's shell has no payload to read them from.
 */
export const CLIENT_ENV = {
  /** Set in the agent's shell and in hooks, but not in a person's terminal. */
  isAgent: 'CLAUDECODE',
  /** `0` under `claude -p`, where nobody can be asked. */
  isAttended: 'CLAUDE_CODE_SESSION_ATTENDED',
  sessionId: 'CLAUDE_CODE_SESSION_ID',
  /** The client's process id, by which strut tells one terminal tab from another. */
  pid: 'CLAUDE_PID',
  /** Where the session started. It does not follow the agent into a worktree. */
  projectDir: 'CLAUDE_PROJECT_DIR',
  /** Replaces `~/.claude`. */
  configDir: 'CLAUDE_CONFIG_DIR',
  /** Set for a command in the client's sandbox, but not in hooks. */
  inSandbox: 'SANDBOX_RUNTIME',
  /** In the sandbox, the temporary folder that it can write. In a hook, the parent of that folder, if the person chose one. */
  tmpDir: 'CLAUDE_CODE_TMPDIR',
  pluginRoot: 'CLAUDE_PLUGIN_ROOT',
} as const;
