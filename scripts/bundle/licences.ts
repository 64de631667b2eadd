// The bundles include third-party packages, whose licences require their text to be distributed with the code.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../src/shared/files.ts';
import gitleaks from '../../src/shared/secrets/gitleaks-formats.json' with { type: 'json' };

const PACKAGE_DIR = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(?:licen[cs]e|copying|notice|copyrightnotice)/i;
const RULE = `\n\n${'='.repeat(80)}\n\n`;

const readmeSection = (dir: string) =>
  /^(?:#+ *)?Licen[cs]e\b.*\n[-=]*\s*(Copyright[^#]*)/im.exec(readText(join(dir, 'README.md')) ?? '')?.[1]?.trim();

function noticeOf(dir: string): { title: string; text: string } {
  const { name, version, license, author } = JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'));
  const files = readdirSync(dir).filter((file) => NOTICE_FILE.test(file));
  const text = files.map((file) => readFileSync(join(dir, file), 'utf8').trim()).join('\n\n');
  return {
    title: `${name} ${version} (${license})`,
    text:
      text ||
      readmeSection(dir) ||
      `By ${author?.name ?? author}. The package names its licence, and holds no text of it.`,
  };
}

/** The table of token formats is made from gitleaks' rules, and belongs to no package. */
export const gitleaksNotice = (): string =>
  `${RULE}${gitleaks.source}\n\n${readFileSync('src/shared/secrets/gitleaks-formats.LICENSE', 'utf8')}`;

/** The notices of the packages that these source files belong to. Packages with the same text share it. */
export function licencesOf(sources: string[]): string {
  const titles = new Map<string, string[]>();
  for (const dir of new Set(sources.flatMap((path) => PACKAGE_DIR.exec(path) ?? []).sort())) {
    const { title, text } = noticeOf(dir);
    titles.set(text, [...(titles.get(text) ?? []), title]);
  }
  const sections = [...titles].map(([text, names]) => `${names.join('\n')}\n\n${text}`);
  return `${['The files in this folder include these packages.', ...sections].join(RULE)}\n`;
}
