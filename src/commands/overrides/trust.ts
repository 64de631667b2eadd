import { MODULE_FOLDER_LIMITS, MODULES_FOLDER } from '../../project/policy/module-folder.ts';
import { readTrustContent } from '../../project/policy/trust-content.ts';
import { describePolicyChange } from '../../project/policy/unaccepted-changes.ts';
import type { Project } from '../../project/project.ts';
import { BadInput } from '../../shared/errors.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { splitLines } from '../../shared/text.ts';

/** Control characters in a cloned file could hide lines from the terminal. */
const visible = (line: string) => line.replace(/(?!\t)[\p{Cc}\p{Cf}]/gu, '\ufffd');

/** Trusts the project's policy and modules as they are now, and returns a text that shows them in full. */
export async function trustProject(project: Project): Promise<string> {
  const { broken } = project.loadedPolicy;
  if (broken) throw new BadInput(`${broken.cause}\nFix the policy, then trust it.`);
  const { files, modules, digest } = readTrustContent(project.root);
  if (!modules)
    throw new BadInput(`${MODULES_FOLDER} holds more than ${MODULE_FOLDER_LIMITS}. Move the rest out of it.`);
  const accepted = project.unacceptedChanges.map(describePolicyChange);
  await project.grants.trust(digest);
  await project.grants.accept(project.unacceptedChanges, 'trust');
  const summary = `trusted ${files.map(({ path }) => path).join(', ') || 'no policy'}`;
  await project.audit({ kind: 'trust', summary, detail: { digest, accepted } });
  const shown = files.flatMap(({ path, text }) => [`${path}:`, ...splitLines(text).map((line) => `  ${line}`)]);
  const outcome = files.length
    ? `Trusted ${project.root} with the content above. It may now weaken the guards, and hooks may run the project's modules and commands. A change to it needs \`strut trust\` again.`
    : `Trusted ${project.root}, which has no policy. Hooks may now run the project's commands. A new policy needs \`strut trust\` again.`;
  const nowInForce = accepted.length ? [`These now count: ${accepted.join(', ')}.`] : [];
  return maskSecrets([...shown.map(visible), ...nowInForce, outcome].join('\n'));
}
