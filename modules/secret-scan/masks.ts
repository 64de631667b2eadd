import type { Finding } from '../../src/engine/gate.ts';
import type { SecretScanContext } from './shared.ts';

export const checkWrittenMasks = async (_: SecretScanContext): Promise<Finding | undefined> => undefined;
