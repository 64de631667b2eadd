import { DATABASE_OPERATIONS } from './databases.ts';
import { DISK_OPERATIONS, HISTORY_OPERATIONS } from './disks-and-history.ts';
import { INFRASTRUCTURE_OPERATIONS } from './infrastructure.ts';

export const OPERATIONS = [
  ...DATABASE_OPERATIONS,
  ...INFRASTRUCTURE_OPERATIONS,
  ...DISK_OPERATIONS,
  ...HISTORY_OPERATIONS,
];
