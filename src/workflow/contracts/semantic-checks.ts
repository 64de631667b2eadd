// The checks that a JSON Schema cannot express. Each returns one message for each mistake, with its place and its fix.
import { posix } from 'node:path';
import { sample } from '../../shared/text.ts';
import type { WorkflowState } from '../machine/state.ts';
import { hasModifiers } from '../outputs.ts';
import type { ProjectInspector } from '../requirements/project-inspector.ts';
import { readMustNeverRules } from '../specs/must-never.ts';
import { readSpecFile } from '../specs/spec-files.ts';
import { findUnfinishedText } from '../specs/unfinished-text.ts';
import { MUST_NEVER_FILE } from './layout.ts';
import type { ContractOutput, ScanOutput } from './output-types.ts';
import { readOutputsByContract } from './read-outputs.ts';
import type { ContractName } from './schemas.ts';
import { planTruthEdits } from './truth-edits.ts';

type SemanticCheck<Name extends ContractName> = (
  content: ContractOutput<Name>,
  inspector: ProjectInspector,
  state: WorkflowState,
) => string[] | Promise<string[]>;

const unless = (isValid: unknown, mistake: string): string[] => (isValid ? [] : [mistake]);

const leavesRoot = (path: string): boolean => /^(\/|~|[a-z]:|\.\.(\/|$))|\\|\0/i.test(posix.normalize(path));

const checkScan: SemanticCheck<'scan'> = (scan, inspector) => {
  const newPaths = new Set(scan.new_files.map(({ path }) => posix.normalize(path)));
  type PathList = 'files' | 'new_files' | 'risk_signals';
  const checkPaths = (key: PathList, isValid: (path: string) => unknown, otherwise: string) =>
    scan[key].flatMap(({ path }, at) => {
      const place = `\`${key}[${at}].path\` is \`${path}\``;
      if (leavesRoot(path)) return `${place}. Give it from the project root, with forward slashes.`;
      return unless(isValid(posix.normalize(path)), `${place}, which ${otherwise}.`);
    });
  const ids = scan.rules_gaps.map(({ id }) => id);
  const changes = newPaths.size > 0 || scan.files.some(({ role }) => role === 'change');
  const isFile = (path: string) => inspector.stat(path)?.isFile();
  const isKnown = (path: string) => newPaths.has(path) || inspector.stat(path);
  return [
    ...checkPaths('files', isFile, 'is not a file here. Correct it, or move it to `new_files`'),
    ...checkPaths('new_files', (path) => !inspector.stat(path), 'exists already. Move it to `files`'),
    ...checkPaths('risk_signals', isKnown, 'neither exists nor is in `new_files`. Name the file that shows the risk'),
    ...unless(changes, 'No file would change. Give one of `files` the role `change`, or fill `new_files`.'),
    ...unless(new Set(ids).size === ids.length, '`rules_gaps` repeats an `id`. Give each gap its own.'),
  ];
};

const checkIntent: SemanticCheck<'intent'> = ({ must_never }, { project }, state) => {
  if (!hasModifiers(state, ['trust'])) return [];
  const words = new Set(must_never.flatMap((entry) => entry.toUpperCase().split(/[^\w-]+/)));
  const absent = readMustNeverRules(project).flatMap(({ id }) => (words.has(id.toUpperCase()) ? [] : id));
  return unless(!absent.length, `\`must_never\` lacks ${sample(absent, 20)}. List every id in ${MUST_NEVER_FILE}.`);
};

const checkReview: SemanticCheck<'review'> = ({ verdict, findings }) => {
  if (verdict === 'FAIL')
    return unless(findings.length, '`verdict` is FAIL, but `findings` is empty. Add what has to be fixed.');
  return findings.flatMap(({ severity }, at) => {
    if (severity !== 'critical' && severity !== 'high') return [];
    return `\`verdict\` is PASS, but \`findings[${at}]\` is ${severity}, which blocks. Make the verdict FAIL.`;
  });
};

const checkQuestions: SemanticCheck<'questions'> = async ({ verdict, open_questions }, inspector) => {
  const { document } = await inspector.spec();
  const unfinished = findUnfinishedText(readSpecFile(inspector.project, document));
  const marker = unfinished.find(({ rule }) => rule === 'clarification');
  const stillMarked = `\`verdict\` is READY, but ${document}:${marker?.line} says NEEDS CLARIFICATION. List that question, or write its answer in its place.`;
  if (verdict === 'READY')
    return [
      ...unless(!open_questions.length, '`verdict` is READY, but a question is open. Make it NEEDS_CLARIFICATION.'),
      ...unless(!marker, stillMarked),
    ];
  return [
    ...unless(open_questions.length, '`verdict` is NEEDS_CLARIFICATION, but `open_questions` is empty. List them.'),
    ...unless(marker, `${document} marks no question. Write each there as \`[NEEDS CLARIFICATION: the question]\`.`),
  ];
};

const LOWEST_PASSING_SCORE = 3;

const checkReadiness: SemanticCheck<'readiness'> = ({ verdict, scorecard, caveats }) => {
  const blocking = Object.entries(scorecard).flatMap(([name, score]) => (score < LOWEST_PASSING_SCORE ? name : []));
  const expected = blocking.length ? 'NOT_READY' : caveats.length ? 'CAVEATS' : 'READY';
  const because = blocking.length
    ? `${sample(blocking, 5)} scored under ${LOWEST_PASSING_SCORE}`
    : `no score is under ${LOWEST_PASSING_SCORE} and \`caveats\` is ${caveats.length ? 'not ' : ''}empty`;
  return [
    ...unless(verdict === expected, `\`verdict\` must be ${expected}, as ${because}.`),
    ...unless(!blocking.length || caveats.length, '`caveats` is empty. Say what has to be fixed.'),
  ];
};

const checkTruth: SemanticCheck<'truth'> = (truth, { project, run }, state) => {
  const { proposals, decisions, system_map, rules, dismissed_gaps = [] } = truth;
  const proposes = decisions.length + system_map.length + rules.length > 0;
  const proposed = proposes ? 'something' : 'nothing';
  const answered = new Set([...rules, ...dismissed_gaps].map(({ gap }) => gap));
  const gaps = readOutputsByContract<ScanOutput>(project, run, 'scan').flatMap(({ rules_gaps }) => rules_gaps);
  const open = gaps.flatMap(({ id }) => (answered.has(id) ? [] : id));
  const unanswered = `Under trust, the scan's ${sample(open, 20)} must be answered. Name each as \`gap\` in \`rules\` or \`dismissed_gaps\`.`;
  const underTrust = [
    ...unless(decisions.length, '`decisions` is empty. Under trust, record at least one.'),
    ...unless(open.length === 0, unanswered),
  ];
  return [
    ...unless(proposals === proposes, `\`proposals\` must be ${proposes}, as ${proposed} is proposed.`),
    ...(hasModifiers(state, ['trust']) ? underTrust : []),
    ...planTruthEdits(project.root, truth).errors,
  ];
};

export const SEMANTIC_CHECKS: { [Name in ContractName]?: SemanticCheck<Name> } = {
  scan: checkScan,
  intent: checkIntent,
  review: checkReview,
  truth: checkTruth,
  questions: checkQuestions,
  readiness: checkReadiness,
};
