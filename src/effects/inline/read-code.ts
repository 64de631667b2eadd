import type { Call } from '../call.ts';
import { JAVASCRIPT } from './languages/javascript.ts';
import { PERL } from './languages/perl.ts';
import { PHP } from './languages/php.ts';
import { PYTHON } from './languages/python.ts';
import { RUBY } from './languages/ruby.ts';
import { Outside, type Source } from './outside.ts';
import { Reader } from './reader.ts';

const LANGUAGES = { python: PYTHON, javascript: JAVASCRIPT, ruby: RUBY, perl: PERL, php: PHP };

export type LanguageName = keyof typeof LANGUAGES;

/** Emits what code does to the paths that it names, and runs the commands that it spells out. */
export async function readCode(call: Call, language: LanguageName, code: string, source: Source): Promise<void> {
  const outside = new Outside(call, source);
  new Reader(LANGUAGES[language], outside).read(code);
  await outside.report();
}
