import type { ProgramCall } from '../program-call.ts';
import { CodeEvaluator } from './code-evaluator.ts';
import { EffectSink, type ScriptInvocation } from './effect-sink.ts';
import { JAVASCRIPT } from './languages/javascript.ts';
import { PERL } from './languages/perl.ts';
import { PHP } from './languages/php.ts';
import { PYTHON } from './languages/python.ts';
import { RUBY } from './languages/ruby.ts';

const LANGUAGES = { python: PYTHON, javascript: JAVASCRIPT, ruby: RUBY, perl: PERL, php: PHP };

export type LanguageName = keyof typeof LANGUAGES;

/** Records the file effects of code in another language, and simulates the commands that it starts. */
export async function analyzeInlineCode(
  call: ProgramCall,
  language: LanguageName,
  code: string,
  invocation: ScriptInvocation,
): Promise<void> {
  const sink = new EffectSink(call, invocation);
  new CodeEvaluator(LANGUAGES[language], sink).evaluateSource(code);
  await sink.flush();
}
