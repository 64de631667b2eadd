import type { GateDefinition } from '../src/engine/gate.ts';
import auditLogger from './audit-logger.ts';
import branch from './branch.ts';
import danger from './danger/index.ts';
import docs from './docs.ts';
import e2eMerge from './e2e-merge.ts';
import fileContracts from './file-contracts.ts';
import format from './format.ts';
import orientation from './memory/orientation.ts';
import snapshot from './memory/snapshot.ts';
import workingState from './memory/working-state.ts';
import prPerTask from './pr-per-task.ts';
import proof from './proof.ts';
import remoteTracking from './remote-tracking.ts';
import secretMask from './secret-mask/index.ts';
import secretScan from './secret-scan/index.ts';
import selfProtect from './self-protect/index.ts';
import specGate from './spec-gate.ts';
import stopGate from './stop-gate/index.ts';
import taskClaim from './task-claim.ts';
import taskRelease from './task-release.ts';
import testFirst from './test-first.ts';
import undo from './undo.ts';
import workflowGate from './workflow-gate/index.ts';

/** In the order that an agent should meet them, which is the order of the lines in a refusal. */
export const builtInGates: readonly GateDefinition[] = [
  selfProtect,
  danger,
  secretScan,
  branch,
  taskClaim,
  remoteTracking,
  workflowGate,
  specGate,
  testFirst,
  prPerTask,
  fileContracts,
  docs,
  proof,
  e2eMerge,
  stopGate,
  undo,
  secretMask,
  format,
  orientation,
  workingState,
  snapshot,
  taskRelease,
  auditLogger,
];
