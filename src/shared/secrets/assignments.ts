// The ways in which languages and configuration give a value to a name. Each pattern starts at the end of the name.

/** Outside UTF-8, a no-break space is read as U+FFFD. */
const SPACE = String.raw`[ \t\xa0\ufffd]`;
const QUOTE = String.raw`\\?["'\x60]`;

/** `=`, `:`, `=>`, or one of Make's or a shell's, such as `?=` or `::=`, after any closing quote or simple type. */
export const ASSIGNMENT_OPERATOR = String.raw`\\?["'\]]{0,2}${SPACE}{0,40}(?::${SPACE}?&?\w{1,10}${SPACE}?=|(?::{1,3}|[?+]|\|\||\?\?)=|=>|[:=])${SPACE}{0,40}`;

/** What may wrap a string: `b"`, `@"`, `r#"`, `[]byte("`, `String::from("`. */
const WRAPPER = String.raw`(?:(?:\[\]byte|String::from|new String|Buffer\.from|Some|Secret\w{0,6}(?:::new)?)\(|[brl@]#?|u8?)?`;

const QUOTED = String.raw`${WRAPPER}${QUOTE}([^\s"'\x60\\]{12,512})(?=${QUOTE})`;
const BARE = String.raw`([\w+/~!@#%^*-][\w+/=~!@#$%^*-]{11,511})`;
const ELEMENT_TEXT = String.raw`\s{0,80}(?:<!\[CDATA\[)?([^\s<>"'\]]{12,512})(?=\s{0,80}<\/|\]\]>)`;

/** Matches if `start` comes right before the name. */
const nameAfter = (start: string) => String.raw`(?<=(?:${start})[\w.:/-]{1,80})`;

/** After these, a value may go without quotes, except in source code. */
const BEFORE_ANY_VALUE = [
  ASSIGNMENT_OPERATOR,
  // `ENV TOKEN x`, `setenv TOKEN x`, `set -x TOKEN x`, `#define TOKEN "x"`
  String.raw`[ \t](?<=(?:\b(?:env|setenv|setx|set -\w{1,4}|define) {1,4}|\bset\()\w{1,80}.)[ \t]{0,40}`,
  // `name: TOKEN` then `value: x`, in YAML, JSON or HCL; `key="Token" value="x"` in XML
  String.raw`(?:${QUOTE})?[\s,]{1,80}(?:${QUOTE})?(?:parameter)?value(?:${QUOTE})?[ \t]{0,20}[:=][ \t]{0,20}`,
];

const BEFORE_QUOTED_VALUE = [
  // `token: &'static str =`, `token: Final[str] =`, `token string =`, `token As String =`, `token[] =`, or a line break
  String.raw`(?:[?!]?[ \t]{0,4}:[ \t]{0,4}[\w&'<>[\]|?. ]{1,40}|[ \t]{1,20}(?:As )?(?:string|text|n?varchar2?\(\w{1,5}\))|\[\w{0,20}\])?[ \t]{0,20}(?::?=|<-)\s{0,80}`,
  // `setProperty("TOKEN", "x")`, `getenv("TOKEN", default="x")`, `set :token, "x"`
  String.raw`(?=["'\\,])${nameAfter(String.raw`\(\s{0,80}@?${QUOTE}|[( ]:`)}(?:${QUOTE})?,\s{0,80}(?:default ?= ?)?`,
  // `env.TOKEN || "x"`, `getenv("TOKEN") or "x"`
  String.raw`(?:["'][\])])? (?:\|\||\?\?|\?:|or) `,
  // `setPassword("x")`, `withToken("x")`
  String.raw`\((?<=\b(?:set|with)\w{1,40}\()`,
  // Terraform's `variable "token" { default = "x" }`
  String.raw`" \{[^{}]{0,200}?\sdefault {0,20}= `,
];

const BEFORE_ELEMENT_TEXT = [
  // `<password>x<`, `<entry key="token">x<`
  String.raw`(?=[>" ])${nameAfter('<|(?:name|key)="')}"?(?: [\w:-]{1,30}="[^"<>]{0,80}"){0,3}>`,
  // `<key>Token</key><string>x<`, `<name>token</name><value>x<`, `<setting name="Token"><value>x<`
  String.raw`(?:<\/(?:[\w-]{0,10}name|key)|"[^<>]{0,80})>\s{0,80}<(?:[\w-]{0,10}value|string)>`,
];

/** `${TOKEN:-x}` */
const SHELL_DEFAULT = String.raw`:[-=](?<=\$\{\w{1,80}..)([^\s"'$}]{12,512})(?=\})`;

/** A pattern for what follows a name up to the end of its value, which is the last group. */
export const assignedValue = (allowsBare: boolean): string =>
  [
    SHELL_DEFAULT,
    `(?:${[...BEFORE_ANY_VALUE, ...BEFORE_QUOTED_VALUE].join('|')})${QUOTED}`,
    ...(allowsBare ? [`(?:${BEFORE_ANY_VALUE.join('|')})${BARE}`] : []),
    `(?:${BEFORE_ELEMENT_TEXT.join('|')})${ELEMENT_TEXT}`,
  ].join('|');
