import { getOwnProperty } from '../../shared/own-property.ts';
import type { ProgramHandler } from '../program-call.ts';
import { ARCHIVES } from './archives.ts';
import { COPY_PROGRAMS } from './copy-programs.ts';
import { DOWNLOADERS } from './downloaders.ts';
import { EDITORS } from './editors.ts';
import { FILE_TOOLS } from './file-tools.ts';
import { find } from './find.ts';
import { FORMATTERS } from './formatters.ts';
import { GREP_PROGRAMS } from './grep.ts';
import { INTERPRETERS, versionedInterpreter } from './interpreters.ts';
import { OUTPUT_PROGRAMS } from './output-programs.ts';
import { PACKAGE_RUNNERS } from './package-runners.ts';
import { patch } from './patch.ts';
import { READ_ONLY_PROGRAMS } from './read-only-programs.ts';
import { runUnknownProgram, SHELLS } from './shells.ts';
import { VERSION_CONTROL } from './version-control.ts';
import { WRAPPERS } from './wrappers.ts';
import { XARGS_PROGRAMS } from './xargs.ts';

const PROGRAMS: Record<string, ProgramHandler> = {
  find,
  patch,
  ...ARCHIVES,
  ...COPY_PROGRAMS,
  ...DOWNLOADERS,
  ...EDITORS,
  ...FILE_TOOLS,
  ...FORMATTERS,
  ...INTERPRETERS,
  ...READ_ONLY_PROGRAMS,
  ...GREP_PROGRAMS,
  ...WRAPPERS,
  ...PACKAGE_RUNNERS,
  ...XARGS_PROGRAMS,
  ...OUTPUT_PROGRAMS,
  ...SHELLS,
  ...VERSION_CONTROL,
};

/** The handler of a program, given its name without folders. */
export const programFor = (name: string): ProgramHandler =>
  getOwnProperty(PROGRAMS, name) ?? versionedInterpreter(name) ?? runUnknownProgram;
