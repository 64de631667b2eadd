import type { BoundParameters, CmdletSignature } from './parameters.ts';
import type { PipelineItem, PowerShellSession } from './session.ts';

/** One invocation of a cmdlet. */
export interface CmdletCall {
  session: PowerShellSession;
  parameters: BoundParameters;
  /** What is piped in. */
  input?: PipelineItem[];
}

export interface Cmdlet extends CmdletSignature {
  aliases?: string;
  /** Aliases on Windows that name a native program elsewhere. */
  windowsOnlyAliases?: string;
  /** It does not print its input, so files piped into it are not shown to the agent. */
  hidesInput?: boolean;
  /** Reports the cmdlet's effects. If it returns an array, that is its pipeline output. */
  run(cmd: CmdletCall): unknown;
}

export const LITERAL_PATH_PARAMETER = 'LiteralPath|PSPath|LP';
export const PATH_PARAMETERS = `${LITERAL_PATH_PARAMETER} Filter Include Exclude Credential`;
