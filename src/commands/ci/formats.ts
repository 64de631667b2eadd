import { version } from '../../../package.json';
import { formatProblem } from '../../shared/problem.ts';
import { plural, splitLines, terminalSafe } from '../../shared/text.ts';
import { plain } from '../cli/frame/colour.ts';
import { renderProof } from '../cli/prove.ts';
import type { RangeFinding, RangeReport } from './report.ts';

function summary({ passed, branch, commits, files, mergeBase, findings }: RangeReport): string {
  const count = (level: string) => plural(findings.filter((finding) => finding.level === level).length, level);
  const range = `${plural(commits, 'commit')} and ${plural(files, 'changed file')} on ${terminalSafe(branch ?? 'HEAD')} since ${mergeBase.slice(0, 8)}`;
  if (!commits) return 'strut ci passed: the base holds HEAD already, so there is no commit to judge.';
  return `strut ci ${passed ? 'passed' : 'failed'}: ${range}; ${count('error')}, ${count('warning')}.`;
}

/** No line starts with users' text, which a CI service could take for a command. */
function textLine(finding: RangeFinding): string {
  const { gate, level, path, line } = finding;
  const where = path ? ` in ${path}${line ? `:${line}` : ''}` : '';
  return terminalSafe(`[${gate}] ${level}${where}: ${formatProblem(finding)}`);
}

/** Each line gets the gate's name, for the same reason. */
const proofLines = ({ proof }: RangeReport): string[] =>
  splitLines(proof ? renderProof(proof, plain) : '').map((line) => `[proof] ${line}`.trimEnd());

const percentEncoded = (text: string, marks: RegExp) => text.replace(marks, encodeURIComponent);

function annotation(finding: RangeFinding): string {
  const { gate, level, path, line } = finding;
  const properties = Object.entries({ file: path, line: path && (line ?? 1), title: `strut ${gate}` })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}=${percentEncoded(String(value), /[%:,\p{Cc}]/gu)}`);
  return `::${level} ${properties.join(',')}::${percentEncoded(terminalSafe(`[${gate}] ${formatProblem(finding)}`), /%/g)}`;
}

/** In a SARIF message, braces make a placeholder and `[text](url)` a link. */
const sarifText = (text: string) => ({
  text: terminalSafe(text)
    .replace(/[{}]/g, '$&$&')
    .replace(/\\|\](?=\()/g, '\\$&'),
});

/** GitHub refuses a result with no location, so a finding with no file is placed in the policy file. */
function sarifResult(finding: RangeFinding) {
  const { gate, level, path = '.strut.yml', line = 1 } = finding;
  const artifactLocation = { uri: path.split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' };
  return {
    ruleId: gate,
    level,
    message: sarifText(formatProblem(finding)),
    locations: [{ physicalLocation: { artifactLocation, region: { startLine: line } } }],
  };
}

function sarif({ gates, findings }: RangeReport) {
  const rules = gates.map(({ id, description }) => {
    const text = sarifText(description);
    return { id, shortDescription: text, fullDescription: text, help: text };
  });
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'strut', version, rules } }, results: findings.map(sarifResult) }],
  };
}

export const CI_FORMATTERS = {
  text: (report) => [...proofLines(report), ...report.findings.map(textLine), summary(report)].join('\n'),
  json: (report) => JSON.stringify(report, null, 2),
  github: (report) => [...proofLines(report), ...report.findings.map(annotation), summary(report)].join('\n'),
  sarif: (report) => JSON.stringify(sarif(report), null, 2),
} satisfies Record<string, (report: RangeReport) => string>;
