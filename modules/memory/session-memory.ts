import { join } from 'node:path';
import type { Project } from '../../src/project/project.ts';
import { WORKING_STATE_FILE } from '../../src/project/repo/docs-change.ts';
import { SessionNotes } from '../../src/project/store/session-notes.ts';
import { statOf } from '../../src/shared/files.ts';
import type { ProbeChanges } from './orientation.ts';
import type { SessionSummary } from './session-summary.ts';
import { fitLines, maskAndTruncate } from './truncate.ts';

/** For all that SessionStart says. The rest of 4,000 is for the client's own words around it. */
const MAX_TOLD = 3800;
const MAX_SNAPSHOT = 1700;
const MAX_REQUESTS = 3;
const MAX_REQUEST = 400;

/** What one session is told as it starts, and what is kept of it. Its parts load only when used. */
export class SessionMemory {
  constructor(
    private readonly project: Project,
    private readonly session = '',
  ) {}

  get #notes(): SessionNotes<string[]> {
    return new SessionNotes(this.project.store.dir, 'memory', this.session);
  }

  #keep(name: string, lines: string[]): void {
    if (!this.session) return;
    this.#notes.remove(name);
    this.#notes.add(name, lines);
  }

  /** As much as fits beside what the session is `told` already. */
  async orientation(trials: ProbeChanges, told: string[]): Promise<string> {
    const { buildOrientation } = await import('./orientation.ts');
    return buildOrientation(this.project, trials, MAX_TOLD - told.join('\n').length);
  }

  async recordPrompt(text: string): Promise<void> {
    const request = await maskAndTruncate(text, MAX_REQUEST);
    const earlier = this.#requests.filter((it) => it !== request);
    if (request) this.#keep('requests', [request, ...earlier].slice(0, MAX_REQUESTS));
  }

  get #requests(): string[] {
    return this.#notes.read('requests') ?? [];
  }

  async #record(): Promise<SessionSummary | undefined> {
    return this.session
      ? (await import('./session-summary.ts')).summarizeSession(this.project, this.session)
      : undefined;
  }

  async saveSnapshot(): Promise<void> {
    const requests = this.#requests.map((request, at) => `${at ? 'Earlier' : 'Latest'} request: ${request}`);
    this.#keep('snapshot', [...requests, ...((await this.#record())?.all ?? [])]);
  }

  /** Empty where none is waiting. */
  readSnapshot(): string {
    const lines = (this.#notes.read('snapshot') ?? []).map((line) => `- ${line}`);
    return lines.length ? fitLines(['Before compaction, strut recorded:', ...lines], MAX_SNAPSHOT) : '';
  }

  dropSnapshot(): void {
    this.#notes.remove('snapshot');
  }

  /** Only where the file exists. Git may commit it, so the person's requests never go there. */
  async refreshWorkingState(): Promise<void> {
    if (!statOf(join(this.project.root, WORKING_STATE_FILE))?.isFile()) return;
    const { all = [], shareable = [] } = (await this.#record()) ?? {};
    const isIdle = !all.length && !this.#requests.length;
    const { refreshWorkingState } = await import('./working-state.ts');
    await refreshWorkingState(this.project, this.session, { context: shareable, isIdle });
  }

  clear(): void {
    this.#notes.clear();
  }
}
