import type { Language } from '../language.ts';
import { cpp } from './cpp.ts';
import { csharp } from './csharp.ts';
import { go } from './go.ts';
import { java } from './java.ts';
import { javascript } from './javascript.ts';
import { php } from './php.ts';
import { python } from './python.ts';
import { ruby } from './ruby.ts';
import { rust } from './rust.ts';
import { tsx, typescript } from './typescript.ts';

/** The build ships the grammar of each. */
export const LANGUAGES: readonly Language[] = [
  javascript,
  typescript,
  tsx,
  python,
  go,
  rust,
  java,
  csharp,
  cpp,
  ruby,
  php,
];
