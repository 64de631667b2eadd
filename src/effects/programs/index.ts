import type { Call, Program } from '../call.ts';
import { patch } from './patch.ts';
import { PRINTERS } from './printers.ts';
import { runWrittenScript, SHELLS } from './shells.ts';
import { VERSION_CONTROL } from './version-control.ts';

const PROGRAMS = new Map(
  Object.entries({
    patch,
    ...PRINTERS,
    ...SHELLS,
    ...VERSION_CONTROL,
  }),
);

export const programFor = ({ name }: Call): Program => PROGRAMS.get(name) ?? runWrittenScript;
