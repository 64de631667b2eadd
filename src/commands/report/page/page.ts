import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { version } from '../../../../package.json';
import type { ReportData } from '../data.ts';
import { boardsSection } from './boards.ts';
import { metaLine } from './components.ts';
import { evidenceSection } from './evidence.ts';
import { formatClockTime, formatCountWithNoun, formatFullDate, type ProjectLabeler } from './format.ts';
import { hookTimeSection } from './hook-time.ts';
import { html } from './html.ts';
import { attentionSection, summaryTiles } from './overview.ts';
import { proofsSection } from './proofs.ts';
import { refusalsSection } from './refusals.ts';
import { runsSection } from './runs.ts';
import { STYLE } from './style.ts';
import { waiversSection } from './waivers.ts';

/** The page's heading. `--out` looks for it to recognise an earlier report, which it may overwrite. */
export const REPORT_MARKER = html`<p class="brand">strut report</p>`;

/** The Content Security Policy: the page may run no script and load nothing. */
const contentSecurityPolicy = (style: string) =>
  `default-src 'none'; style-src 'sha256-${createHash('sha256').update(style).digest('base64')}'; base-uri 'none'; form-action 'none'`;

export function renderReportPage(report: ReportData): string {
  const { project, since, now, hooks } = report;
  const name = project ? basename(project.root) || project.root : 'All projects';
  const projectLabel: ProjectLabeler = (root) => (root && root !== project?.root ? basename(root) : undefined);
  const stamp = (time: number) => `${formatFullDate(time)}, ${formatClockTime(time)}`;
  const from = since ?? (hooks.from ? Date.parse(hooks.from) : undefined);
  const about = metaLine(
    project && html`<code>${project.root}</code>`,
    project && project.worktrees > 1 && formatCountWithNoun(project.worktrees, 'worktree'),
    `${from === undefined ? 'Up' : stamp(from)} to ${stamp(now)}`,
  );
  return html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${contentSecurityPolicy(STYLE.source)}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="color-scheme" content="light dark">
    <title>${name}: strut report</title>
    <style>${STYLE}</style></head><body>
    <header>${REPORT_MARKER}<h1>${name}</h1>${about}</header>
    <main>${summaryTiles(report)}${attentionSection(report)}
    ${runsSection(report.runs, projectLabel)}
    ${boardsSection(report.boards, projectLabel)}
    ${refusalsSection(hooks, projectLabel)}
    ${waiversSection(report.waivers, projectLabel)}
    ${proofsSection(report.proofs, projectLabel)}
    ${evidenceSection(report.evidence, projectLabel)}
    ${hookTimeSection(hooks)}</main>
    <footer>Written by strut ${version} from the audit log of one machine. Times are in ${Intl.DateTimeFormat().resolvedOptions().timeZone}. Secrets are masked.</footer>
    </body></html>
  `.source;
}
