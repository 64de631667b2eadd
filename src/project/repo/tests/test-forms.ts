// How each language's test frameworks write a test and a suite.
import { JAVASCRIPT, type SourceText } from './source-text.ts';

export interface TestForm {
  /** A `class` is a suite only if it holds a test. */
  kind: 'case' | 'suite' | 'class';
  /**
   * Where the title is, after the text that `pattern` matches:
   * - `call`: the first argument, with the body in a callback
   * - `heading`: next, with the body after it
   * - `annotation`: the name of the function that the match is attached to
   */
  style: 'call' | 'heading' | 'annotation';
  /** Is matched against the source's shape. */
  pattern: RegExp;
  accepts?(source: SourceText, at: number): boolean;
}

const form =
  (style: TestForm['style']) =>
  (kind: TestForm['kind'], pattern: RegExp, accepts?: TestForm['accepts']): TestForm => ({
    kind,
    style,
    pattern,
    accepts,
  });
const [call, heading, annotation] = [form('call'), form('heading'), form('annotation')];

/** The names under which a file calls its tests: the usual ones, uvu's suites, and tests with fixtures. */
function javaScriptForms({ shape }: SourceText): TestForm[] {
  const made = shape.matchAll(
    /(?:const|let) (\w+) = (?:suite(?:<.*>)?\("_*"(?!, *(?:async|\(|function))|(?:test|it|base\w*)\.extend\b)/g,
  );
  const names = ['[xf]?it', 'x?test', 'x?specify', ...Array.from(made, ([, name]) => name)].join('|');
  return [
    call(
      'case',
      new RegExp(
        String.raw`(?<![\w$.])(?:${names}|\w+\.(?:test|it)|t\.step|QUnit\.(?:skip|todo|only))(?= ?[.(<])`,
        'g',
      ),
    ),
    call(
      'suite',
      /(?<![\w$.])(?:[xf]?describe|x?context|suite|QUnit\.module|\w+\.describe(?<!(?:test|it)\.describe))(?= ?[.(])/g,
    ),
  ];
}

const CLASS = heading(
  'class',
  /\b(?:(?:public|private|internal|abstract|final|static|sealed|partial|open|inner) )*(?:class|struct|object|extension) (?=\w)/g,
);
const JUNIT = annotation(
  'case',
  /@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory|Property)\b/g,
);
const JUNIT_3 = heading('case', /\b(?:public )?(?:void|fun) (?=test\w*\(\))/g);
/** TestNG lets a class's annotation stand for all its public methods. */
const PUBLIC_METHOD = heading('case', /\bpublic void (?<!@(?:Before|After)\w+(?:\(.*\))?\s+public void )/g);

const jvmForms = ({ shape }: SourceText): TestForm[] => [
  CLASS,
  JUNIT,
  ...(/TestCase\b/.test(shape) ? [JUNIT_3] : []),
  ...(/^@Test\b.*\s+(?:\w+ )*class /m.test(shape) ? [PUBLIC_METHOD] : []),
];

/** Kotest, Spek and Quick. */
const TRAILING_BLOCKS = [
  heading('case', /(?<![\w.])[xf]?(?:test|it|should|[Tt]hen|scenario)\((?="_*"\)(?:\.config\(.*\))? *\{)/g),
  heading('suite', /(?<![\w.])[xf]?(?:describe|context|[Gg]iven|When|feature)\((?="_*"\) *\{)/g),
];

/** PHPUnit marks a test in the comment above it. */
const hasTestTag = ({ text }: SourceText, at: number) =>
  /@test\b(?:(?!\*\/)[\s\S])*\*\/\s*$/.test(text.slice(Math.max(0, at - 500), at));
const isNoFixture = (source: SourceText, at: number) =>
  !/@(?:\w+\.)?fixture\b/.test(source.shape.slice(source.startOfDecorators(at), at));

const FORMS: Record<string, TestForm[] | typeof javaScriptForms> = {
  [JAVASCRIPT]: javaScriptForms,
  py: [heading('class', /^[ \t]*class /gm), heading('case', /^[ \t]*(?:async )?def (?=test)/gm, isNoFixture)],
  go: [
    heading('case', /^func (?:\([^()]*\) )?(?=(?:Test|Example|Fuzz)(?![a-z]|Main\())/gm),
    call('case', /\b\w+\.Run(?=\(\s*"_*",)|(?<![\w.])[FPX]?(?:It|Specify|Entry)(?=\()/g),
    call('suite', /(?<![\w.])[FPX]?(?:Describe|Context|When)(?=\()/g),
  ],
  rs: [
    heading('class', /\b(?:pub )?mod (?=\w+\s*\{)/g),
    annotation('case', /#\[(?:\w+::)*(?:\w+_test|test|rstest|test_case|test_matrix|quickcheck|proptest)\b/g),
  ],
  java: jvmForms,
  kt: (source) => [...jvmForms(source), ...TRAILING_BLOCKS, heading('case', /^[ \t]*(?="_*" *\{)/gm)],
  groovy: (source) => [...jvmForms(source), heading('case', /\b(?:def|void) (?="_*" ?\()/g)],
  cs: [
    CLASS,
    annotation('case', /\[(?:[\w.]+, *)*(?:\w*Fact|\w*Theory|Test|TestCase(?:Source)?|(?:Data)?TestMethod)(?=[\](,])/g),
  ],
  swift: [CLASS, annotation('case', /@Test\b/g), heading('case', /\bfunc (?=test\w*\(\))/g), ...TRAILING_BLOCKS],
  php: [
    CLASS,
    annotation('case', /#\[(?:[\w\\]*\\)?Test\]/g),
    heading('case', /\b(?:public )?function (?=test)/g),
    heading('case', /\bpublic function /g, hasTestTag),
    call('case', /(?<![\w$>:])(?:test|it)(?=\()/g),
    call('suite', /(?<![\w$>:])describe(?=\()/g),
  ],
  rb: [
    heading('class', /^[ \t]*class /gm),
    heading(
      'case',
      /^[ \t]*(?:def (?=test_)|[xf]?(?:it|its|specify|example|scenario|test|should)(?:[ (](?=["{:]|do\b)))/gm,
    ),
    heading('case', /^[ \t]*(?:skip|pending) (?="_*".* do\b)/gm),
    heading('suite', /^[ \t]*(?:RSpec\.)?[xf]?(?:describe|context|feature)[ (]/gm),
  ],
  'ex exs': [
    heading('class', /^[ \t]*defmodule /gm),
    heading('case', /^[ \t]*(?:test|property)[ (](?=")/gm),
    heading('suite', /^[ \t]*describe[ (]/gm),
  ],
  dart: [call('case', /(?<![\w.])(?:test|testWidgets)(?=\()/g), call('suite', /(?<![\w.])group(?=\()/g)],
  'c cc cpp cxx': [
    heading('case', /\b(?:TYPED_)?TEST(?:_[FP])?\(\s*(?<suite>\w+),\s*/g),
    heading('case', /\b(?:(?:TEMPLATE_|BOOST_AUTO_)?TEST_CASE|SCENARIO|SECTION|SUBCASE|START_TEST)\(\s*/g),
    heading('case', /\b(?:TEST_CASE_METHOD\(\w+,\s*|void (?=test\w*\([^()]*\)\s*\{))/g),
  ],
  bats: [heading('case', /^[ \t]*@test /gm)],
  ps1: [heading('case', /(?<![\w$-])It +(?=")/gi), heading('suite', /(?<![\w$-])(?:Describe|Context) +(?=")/gi)],
  feature: [
    heading('case', /^[ \t]*(?:Scenario(?: Outline| Template)?|Example): */gm),
    heading('suite', /^[ \t]*(?:Feature|Rule): */gm),
  ],
  zig: [heading('case', /^[ \t]*test (?=["{\w])/gm)],
};

/** Empty for a language whose tests strut cannot recognise. */
export function testFormsFor(source: SourceText): TestForm[] {
  const [, forms = []] = Object.entries(FORMS).find(([names]) => names.split(' ').includes(source.extension)) ?? [];
  return typeof forms === 'function' ? forms(source) : forms;
}
