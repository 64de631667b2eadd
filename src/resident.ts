// The warm process. Its one argument is strut's folder, and it has no environment.
import { modules } from '../modules/index.ts';
import { reside } from './resident/server.ts';

void reside(process.argv[2] as string, modules).finally(() => process.exit());
