// In a focused run, a shim calls this with a program's path and arguments. Unless this exits with 0, the shim runs it.
import { spawnSync } from 'node:child_process';
import { basename, resolve } from 'node:path';
import { planFor } from './checkers.ts';

const [program = '', ...args] = process.argv.slice(2);
const plan = program ? planFor(basename(program), args, resolve(program)) : undefined;
if (Array.isArray(plan)) spawnSync(program, [...args, ...plan], { stdio: 'inherit' });
process.exitCode = plan ? 0 : 1;
