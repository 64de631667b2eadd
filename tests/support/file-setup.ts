import { afterAll } from 'vitest';
import { stopResidents } from './scratch.ts';

// Left until the run ends, the suite's residents would take gigabytes.
afterAll(stopResidents);
