// What a schema cannot say. Each check gives one sentence for each mistake, with its place and its fix.
import { posix } from 'node:path';
import { sample } from '../../shared/text.ts';
import type { WorkflowState } from '../machine/state.ts';
import { hasModifiers } from '../outputs.ts';
import type { ProjectInspector } from '../requirements/project-inspector.ts';
import { readMustNeverRules } from '../specs/must-never.ts';
import { readSpecFile } from '../specs/spec-files.ts';
import { findUnfinishedText } from '../specs/unfinished-text.ts';
import { MUST_NEVER_FILE } from './layout.ts';
import type {
  IntentOutput,
  QuestionsOutput,
  ReadinessOutput,
  ReviewOutput,
  ScanOutput,
  TruthOutput,
} from './output-types.ts';
import { readOutputsByContract } from './read-outputs.ts';
import { planTruthEdits } from './truth-edits.ts';

export type SemanticCheck<Content> = (
  content: Content,
  observer: ProjectInspector,
  state: WorkflowState,
) => string[] | Promise<string[]>;

const unless = (holds: unknown, mistake: string): string[] => (holds ? [] : [mistake]);

const leavesRoot = (path: string): boolean => /^(\/|~|[a-z]:|\.\.(\/|$))|\\|\0/i.test(posix.normalize(path));

export const checkScan: SemanticCheck<ScanOutput> = (scan, observer) => {
  const coming = new Set(scan.new_files.map(({ path }) => posix.normalize(path)));
  const paths = (key: 'files' | 'new_files' | 'risk_signals', holds: (path: string) => unknown, otherwise: string) =>
    scan[key].flatMap(({ path }, at) => {
      const place = `\`${key}[${at}].path\` is \`${path}\``;
      if (leavesRoot(path)) return `${place}. Give it from the project root, with forward slashes.`;
      return unless(holds(posix.normalize(path)), `${place}, which ${otherwise}.`);
    });
  const ids = scan.rules_gaps.map(({ id }) => id);
  return [
    ...paths(
      'files',
      (path) => observer.stat(path)?.isFile(),
      'is no file here. Correct it, or move it to `new_files`',
    ),
    ...paths('new_files', (path) => !observer.stat(path), 'exists already. Move it to `files`'),
    ...paths(
      'risk_signals',
      (path) => coming.has(path) || observer.stat(path),
      'neither exists nor is in `new_files`. Name the file that shows the risk',
    ),
    ...unless(
      coming.size > 0 || scan.files.some(({ role }) => role === 'change'),
      'No file would change. Give one of `files` the role `change`, or fill `new_files`.',
    ),
    ...unless(new Set(ids).size === ids.length, '`rules_gaps` repeats an `id`. Give each gap its own.'),
  ];
};

export const checkIntent: SemanticCheck<IntentOutput> = ({ must_never }, { project }, state) => {
  if (!hasModifiers(state, ['trust'])) return [];
  const words = new Set(must_never.flatMap((entry) => entry.toUpperCase().split(/[^\w-]+/)));
  const absent = readMustNeverRules(project).flatMap(({ id }) => (words.has(id.toUpperCase()) ? [] : id));
  return unless(
    absent.length === 0,
    `\`must_never\` lacks ${sample(absent, 20)}. List every id in ${MUST_NEVER_FILE}.`,
  );
};

export const checkReview: SemanticCheck<ReviewOutput> = ({ verdict, findings }) => {
  if (verdict === 'FAIL')
    return unless(findings.length, '`verdict` is FAIL, but `findings` is empty. Add what has to be mended.');
  return findings.flatMap(({ severity }, at) =>
    unless(
      severity !== 'critical' && severity !== 'high',
      `\`verdict\` is PASS, but \`findings[${at}]\` is ${severity}, which blocks. Make the verdict FAIL.`,
    ),
  );
};

export const checkQuestions: SemanticCheck<QuestionsOutput> = async ({ verdict, open_questions }, observer) => {
  const { document } = await observer.spec();
  const marker = findUnfinishedText(readSpecFile(observer.project, document)).find(
    ({ rule }) => rule === 'clarification',
  );
  if (verdict === 'READY')
    return [
      ...unless(!open_questions.length, '`verdict` is READY, but a question is open. Make it NEEDS_CLARIFICATION.'),
      ...unless(
        !marker,
        `\`verdict\` is READY, but ${document}:${marker?.line} says NEEDS CLARIFICATION. List that question, or write its answer in its place.`,
      ),
    ];
  return [
    ...unless(open_questions.length, '`verdict` is NEEDS_CLARIFICATION, but `open_questions` is empty. List them.'),
    ...unless(marker, `${document} marks no question. Write each there as \`[NEEDS CLARIFICATION: the question]\`.`),
  ];
};

const LOWEST_PASSING_SCORE = 3;

export const checkReadiness: SemanticCheck<ReadinessOutput> = ({ verdict, scorecard, caveats }) => {
  const blocking = Object.keys(scorecard).filter((name) => (scorecard[name] ?? 0) < LOWEST_PASSING_SCORE);
  const due = blocking.length ? 'NOT_READY' : caveats.length ? 'CAVEATS' : 'READY';
  const because = blocking.length
    ? `${sample(blocking, 5)} scored under ${LOWEST_PASSING_SCORE}`
    : `no score is under ${LOWEST_PASSING_SCORE} and \`caveats\` is ${caveats.length ? 'not ' : ''}empty`;
  return [
    ...unless(verdict === due, `\`verdict\` must be ${due}, as ${because}.`),
    ...unless(!blocking.length || caveats.length, '`caveats` is empty. Say what has to be mended.'),
  ];
};

export const checkTruth: SemanticCheck<TruthOutput> = (truth, { project, run }, state) => {
  const { proposals, decisions, system_map, rules, dismissed_gaps = [] } = truth;
  const proposes = decisions.length + system_map.length + rules.length > 0;
  const answered = new Set([...rules, ...dismissed_gaps].map(({ gap }) => gap));
  const gaps = readOutputsByContract<ScanOutput>(project, run, 'scan').flatMap(({ rules_gaps }) => rules_gaps);
  const open = gaps.flatMap(({ id }) => (answered.has(id) ? [] : id));
  const underTrust = [
    ...unless(decisions.length, '`decisions` is empty. Under trust, record at least one.'),
    ...unless(
      open.length === 0,
      `Under trust, the scan's ${sample(open, 20)} must be answered. Name each as \`gap\` in \`rules\` or \`dismissed_gaps\`.`,
    ),
  ];
  return [
    ...unless(
      proposals === proposes,
      `\`proposals\` must be ${proposes}, as ${proposes ? 'something' : 'nothing'} is proposed.`,
    ),
    ...(hasModifiers(state, ['trust']) ? underTrust : []),
    ...planTruthEdits(project.root, truth).errors,
  ];
};
