// Tells which form a spec is written in, and reads it in that form.

import { join, posix } from 'node:path';
import type { Project } from '../../project/project.ts';
import { isSuperpowersFolder } from '../../project/repo/specs/spec-folders.ts';
import { readText } from '../../shared/files.ts';
import { inFile } from './finding.ts';
import type { ParsedSpec } from './forms/form.ts';
import { isKiro, readKiro } from './forms/kiro.ts';
import { isOpenSpec, readOpenSpec } from './forms/openspec.ts';
import { isSpecKit, readSpecKit } from './forms/spec-kit.ts';
import { readStrutSpec } from './forms/strut.ts';
import { capabilityFilesOf, readSpecFile } from './spec-files.ts';
import { findUnfinishedText } from './unfinished-text.ts';

const PROSE: ParsedSpec = { form: 'prose', requirements: [], criteria: [], findings: [], brokenLinks: [] };

/** What a spec says decides its form. Its place does only when it says too little. */
function inItsForm(project: Project, document: string, text: string, capabilities: Map<string, string>): ParsedSpec {
  if (capabilities.size) return readOpenSpec(capabilities, document);
  const own = readStrutSpec(text, document);
  if (own.requirements.length && own.criteria.length) return own;
  const folder = posix.dirname(document);
  if (isSuperpowersFolder(folder)) return PROSE;
  if (isKiro(text) || /(^|\/)\.kiro\//.test(document)) return readKiro(text, document);
  if (isSpecKit(text)) return readSpecKit(text, document);
  const isInOpenSpec = /(^|\/)openspec\//.test(document);
  if (own.requirements.length && !(isInOpenSpec && isOpenSpec(text))) return own;
  // A change that alters no behaviour says so, and has only its proposal.
  if (/^skip_specs:\s*true/m.test(readText(join(project.root, folder, '.openspec.yaml')) ?? '')) return PROSE;
  return isInOpenSpec || isOpenSpec(text) ? readOpenSpec(new Map([[document, text]]), document) : own;
}

/** The spec whose main file is `document`, with all that is wrong in it. */
export function readSpec(project: Project, document: string): ParsedSpec {
  const text = readSpecFile(project, document);
  const capabilities = new Map(capabilityFilesOf(project, document).map((file) => [file, readSpecFile(project, file)]));
  const spec = inItsForm(project, document, text, capabilities);
  const findings = [...new Map([[document, text], ...capabilities])].flatMap(([file, words]) => {
    const own = [...spec.findings, ...spec.brokenLinks].filter((it) => it.file === file);
    return inFile(file, [...own, ...findUnfinishedText(words, spec.form)]);
  });
  return { ...spec, findings };
}
