import type { Call, Program } from '../call.ts';
import { ARCHIVES } from './archives.ts';
import { COPIERS } from './copiers.ts';
import { DOWNLOADERS } from './downloaders.ts';
import { EDITORS } from './editors.ts';
import { FILE_TOOLS } from './file-tools.ts';
import { find } from './find.ts';
import { FORMATTERS } from './formatters.ts';
import { SEARCHERS } from './grep.ts';
import { INTERPRETERS, versionedInterpreter } from './interpreters.ts';
import { PACKAGE_RUNNERS } from './package-runners.ts';
import { patch } from './patch.ts';
import { PRINTERS } from './printers.ts';
import { READERS } from './readers.ts';
import { runWrittenScript, SHELLS } from './shells.ts';
import { VERSION_CONTROL } from './version-control.ts';
import { WRAPPERS } from './wrappers.ts';
import { BATCHERS } from './xargs.ts';

const PROGRAMS = new Map(
  Object.entries({
    find,
    patch,
    ...ARCHIVES,
    ...COPIERS,
    ...DOWNLOADERS,
    ...EDITORS,
    ...FILE_TOOLS,
    ...FORMATTERS,
    ...INTERPRETERS,
    ...READERS,
    ...SEARCHERS,
    ...WRAPPERS,
    ...PACKAGE_RUNNERS,
    ...BATCHERS,
    ...PRINTERS,
    ...SHELLS,
    ...VERSION_CONTROL,
  }),
);

export const programFor = ({ name }: Call): Program =>
  PROGRAMS.get(name) ?? versionedInterpreter(name) ?? runWrittenScript;
