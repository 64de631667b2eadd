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

/** Emits what code does to the paths that it names, and runs the commands that it spells out. */
export async function analyzeInlineCode(
  call: ProgramCall,
  language: LanguageName,
  code: string,
  source: ScriptInvocation,
): Promise<void> {
  const outside = new EffectSink(call, source);
  new CodeEvaluator(LANGUAGES[language], outside).evaluateSource(code);
  await outside.flush();
}
