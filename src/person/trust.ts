import { BadInput } from '../base/errors.ts';
import { linesOf } from '../base/text.ts';
import { projectContent } from '../policy/content.ts';
import { FOLDER_LIMITS, MODULES_FOLDER } from '../policy/module-folder.ts';
import { nameOf } from '../policy/waiting.ts';
import type { Project } from '../project/project.ts';
import { maskSecrets } from '../secrets/mask.ts';

/** Control characters in a cloned file could hide lines from the terminal. */
const visible = (line: string) => line.replace(/(?!\t)[\p{Cc}\p{Cf}]/gu, '\ufffd');

/** Trusts the project's policy and modules as they are now, and gives the text that shows them. */
export async function trust(project: Project): Promise<string> {
  if (project.loaded.broken) throw new BadInput(`${project.loaded.broken.cause}\nMend the policy, then trust it.`);
  const { files, modules, digest } = projectContent(project.root);
  if (!modules) throw new BadInput(`${MODULES_FOLDER} holds more than ${FOLDER_LIMITS}. Move the rest out of it.`);
  const paths = files.map(({ path }) => path);
  const accepted = project.waiting.map(nameOf);
  await project.grants.trust(digest);
  await project.grants.accept(project.waiting, 'trust');
  await project.audit({
    kind: 'trust',
    summary: `trusted ${paths.join(', ') || 'no policy'}`,
    detail: { digest, accepted },
  });
  const shown = files.flatMap(({ path, text }) => [`${path}:`, ...linesOf(text).map((line) => `  ${line}`)]);
  const outcome = files.length
    ? `Trusted ${project.root} with the content above. It may now weaken the guards, and hooks may run the project's modules and commands. A change to it needs \`strut trust\` again.`
    : `Trusted ${project.root}, which has no policy. Hooks may now run the project's commands. A new policy needs \`strut trust\` again.`;
  return maskSecrets(
    [...shown.map(visible), ...(accepted.length ? [`These now count: ${accepted.join(', ')}.`] : []), outcome].join(
      '\n',
    ),
  );
}
