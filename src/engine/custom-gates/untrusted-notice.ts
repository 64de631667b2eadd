import { MODULES_FOLDER } from '../../project/policy/module-folder.ts';
import { readTrustContent } from '../../project/policy/trust-content.ts';
import { sample, terminalSafe } from '../../shared/text.ts';
import type { GateContext, GateDefinition } from '../gate.ts';
import { shouldShowNoticeOnce } from '../notice-once.ts';

/** Says that a project's modules are not running: once in a session, and again when they change. */
export function untrustedModulesNotice(
  { event, project }: GateContext,
  gates: readonly GateDefinition[],
): string | undefined {
  const ids = gates.flatMap(({ id, custom }) => (custom?.untrusted ? terminalSafe(id) : []));
  if (!ids.length) return undefined;
  const key = project.root + readTrustContent(project.root).digest;
  if (!shouldShowNoticeOnce(project, event, 'modules', key)) return undefined;
  return `[strut] The modules in ${project.root}/${MODULES_FOLDER} (${sample(ids)}) are skipped, because no person has trusted them and the policy as they are now. Next: the person reads them, and types \`strut trust\``;
}
