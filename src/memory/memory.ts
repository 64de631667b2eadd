import { join } from 'node:path';
import { statOf } from '../base/files.ts';
import type { Project } from '../project/project.ts';
import { WORKING_STATE } from '../repo/docs-change.ts';
import { SessionNotes } from '../store/session-notes.ts';
import { brief, fit } from './lines.ts';
import type { Trials } from './orientation.ts';

/** For all that SessionStart says. The rest of 4,000 is for the client's own words around it. */
const MAX_TOLD = 3800;
const MAX_SNAPSHOT = 1700;
const MAX_REQUESTS = 3;
const MAX_REQUEST = 400;

/** What one session is told as it starts, and what is kept of it. Its parts load only when used. */
export class Memory {
  constructor(
    private readonly project: Project,
    private readonly session = '',
  ) {}

  get #notes(): SessionNotes<string[]> {
    return new SessionNotes(this.project.workspace.store.dir, 'memory', this.session);
  }

  #keep(name: string, lines: string[]): void {
    if (!this.session) return;
    this.#notes.remove(name);
    this.#notes.add(name, lines);
  }

  /** As much as fits beside what the session is `told` already. */
  async orientation(trials: Trials, told: string[]): Promise<string> {
    const { orientation } = await import('./orientation.ts');
    return orientation(this.project, trials, MAX_TOLD - told.join('\n').length);
  }

  async noteRequest(text: string): Promise<void> {
    const request = await brief(text, MAX_REQUEST);
    const earlier = (this.#notes.read('requests') ?? []).filter((it) => it !== request);
    if (request) this.#keep('requests', [request, ...earlier].slice(0, MAX_REQUESTS));
  }

  async #recap(): Promise<string[]> {
    if (!this.session) return [];
    const { sessionRecord } = await import('./session-record.ts');
    const requests = (this.#notes.read('requests') ?? []).map(
      (request, at) => `${at ? 'Earlier' : 'Latest'} request: ${request}`,
    );
    return [...requests, ...(await sessionRecord(this.project, this.session))];
  }

  async saveSnapshot(): Promise<void> {
    this.#keep('snapshot', await this.#recap());
  }

  /** Empty where none is waiting. */
  snapshot(): string {
    const lines = (this.#notes.read('snapshot') ?? []).map((line) => `- ${line}`);
    return lines.length ? fit(['Before compaction, strut recorded:', ...lines], MAX_SNAPSHOT) : '';
  }

  dropSnapshot(): void {
    this.#notes.remove('snapshot');
  }

  /** Only where the file exists. A session that did nothing leaves the last one's notes. */
  async refreshWorkingState(): Promise<void> {
    if (!statOf(join(this.project.root, WORKING_STATE))?.isFile()) return;
    const recap = await this.#recap();
    if (recap.length) await (await import('./working-state.ts')).refreshWorkingState(this.project, this.session, recap);
  }

  forget(): void {
    this.#notes.clear();
  }
}
