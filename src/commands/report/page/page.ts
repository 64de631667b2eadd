import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { version } from '../../../../package.json';
import type { BoardView } from '../boards.ts';
import type { EvidenceView } from '../evidence.ts';
import type { HooksView } from '../hooks.ts';
import type { RunsView } from '../runs.ts';
import type { WaiversView } from '../waivers.ts';
import { boardsSection } from './boards.ts';
import { createProjectLabeler, formatClockTime, formatCountWithNoun, formatFullDate, metaLine } from './components.ts';
import { evidenceSection } from './evidence.ts';
import { hookTimeSection } from './hook-time.ts';
import { html } from './html.ts';
import { attentionSection, summaryTiles } from './overview.ts';
import { refusalsSection } from './refusals.ts';
import { runsSection } from './runs.ts';
import { STYLE } from './style.ts';
import { waiversSection } from './waivers.ts';

export interface ReportData {
  /** Absent for every project. */
  project?: { root: string; worktrees: number };
  since?: number;
  now: number;
  runs: RunsView;
  boards: BoardView[];
  hooks: HooksView;
  waivers: WaiversView;
  evidence: EvidenceView;
}

/** It also tells a report from any other page. */
export const REPORT_MARKER = html`<p class="brand">strut report</p>`;

/** The page has no script, and may load nothing. */
const policyFor = (style: string) =>
  `default-src 'none'; style-src 'sha256-${createHash('sha256').update(style).digest('base64')}'; base-uri 'none'; form-action 'none'`;

export function renderReportPage(report: ReportData): string {
  const { project, since, now, hooks } = report;
  const name = project ? basename(project.root) || project.root : 'All projects';
  const place = createProjectLabeler(project?.root);
  const stamp = (time: number) => `${formatFullDate(time)}, ${formatClockTime(time)}`;
  const from = since ?? (hooks.from ? Date.parse(hooks.from) : undefined);
  const about = metaLine(
    project && html`<code>${project.root}</code>`,
    project && project.worktrees > 1 && formatCountWithNoun(project.worktrees, 'worktree'),
    `${from === undefined ? 'Up' : stamp(from)} to ${stamp(now)}`,
  );
  return html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policyFor(STYLE.source)}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="color-scheme" content="light dark">
    <title>${name}: strut report</title>
    <style>${STYLE}</style></head><body>
    <header>${REPORT_MARKER}<h1>${name}</h1>${about}</header>
    <main>${summaryTiles(report)}${attentionSection(report)}
    ${runsSection(report.runs, place)}
    ${boardsSection(report.boards, place)}
    ${refusalsSection(hooks, place)}
    ${waiversSection(report.waivers, place)}
    ${evidenceSection(report.evidence, place)}
    ${hookTimeSection(hooks)}</main>
    <footer>Written by strut ${version} from the audit log of one machine. Times are in ${Intl.DateTimeFormat().resolvedOptions().timeZone}. Secrets are masked.</footer>
    </body></html>
  `.source;
}
