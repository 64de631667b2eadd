import type { BoundParameters, CmdletSignature } from './parameters.ts';
import type { PipelineItem, PowerShellSession } from './session.ts';

/** One use of a cmdlet. */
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
  /** It shows nothing of what is piped to it. */
  hidesInput?: boolean;
  /** Gives the items that it sends on, if any. */
  run(use: CmdletCall): unknown;
}

export const LITERAL_PATH_PARAMETER = 'LiteralPath|PSPath|LP';
export const PATH_PARAMETERS = `${LITERAL_PATH_PARAMETER} Filter Include Exclude Credential`;
