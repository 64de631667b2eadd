import { MODULE_FOLDER_LIMITS, MODULES_FOLDER } from '../../project/policy/module-folder.ts';
import { readTrustContent } from '../../project/policy/trust-content.ts';
import { describePolicyChange } from '../../project/policy/unaccepted-changes.ts';
import type { Project } from '../../project/project.ts';
import { BadInput } from '../../shared/errors.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { splitLines } from '../../shared/text.ts';

/** Control characters in a cloned file could hide lines from the terminal. */
const visible = (line: string) => line.replace(/(?!\t)[\p{Cc}\p{Cf}]/gu, '\ufffd');

/** Trusts the project's policy and modules as they are now, and gives the text that shows them. */
export async function trustProject(project: Project): Promise<string> {
  if (project.loadedPolicy.broken)
    throw new BadInput(`${project.loadedPolicy.broken.cause}\nMend the policy, then trust it.`);
  const { files, modules, digest } = readTrustContent(project.root);
  if (!modules)
    throw new BadInput(`${MODULES_FOLDER} holds more than ${MODULE_FOLDER_LIMITS}. Move the rest out of it.`);
  const paths = files.map(({ path }) => path);
  const accepted = project.unacceptedChanges.map(describePolicyChange);
  await project.grants.trust(digest);
  await project.grants.accept(project.unacceptedChanges, 'trust');
  await project.audit({
    kind: 'trust',
    summary: `trusted ${paths.join(', ') || 'no policy'}`,
    detail: { digest, accepted },
  });
  const shown = files.flatMap(({ path, text }) => [`${path}:`, ...splitLines(text).map((line) => `  ${line}`)]);
  const outcome = files.length
    ? `Trusted ${project.root} with the content above. It may now weaken the guards, and hooks may run the project's modules and commands. A change to it needs \`strut trust\` again.`
    : `Trusted ${project.root}, which has no policy. Hooks may now run the project's commands. A new policy needs \`strut trust\` again.`;
  return maskSecrets(
    [...shown.map(visible), ...(accepted.length ? [`These now count: ${accepted.join(', ')}.`] : []), outcome].join(
      '\n',
    ),
  );
}
