// The entry point of the process that runs a folder of a person's own modules.
import { serveModules } from '../engine/custom-gates/host/serve.ts';

serveModules(process.env);
