// The entry point of the process that runs a folder of a person's own modules.
import { serveModules } from './engine/own/host/serve.ts';

serveModules(process.env);
