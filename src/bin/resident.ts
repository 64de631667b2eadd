// The warm process. Its one argument is strut's folder, and it has no environment.
import { builtInGates } from '../../modules/index.ts';
import { runResidentServer } from '../hook/resident/server.ts';

void runResidentServer(process.argv[2] as string, builtInGates).finally(() => process.exit());
