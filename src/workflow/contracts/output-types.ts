// The content of an output file that has met its contract.
import type { Infer } from '../definition/typed-schema.ts';
import type { CONTRACT_SCHEMAS, ContractName } from './schemas.ts';

export type ContractOutput<Name extends ContractName> = Infer<(typeof CONTRACT_SCHEMAS)[Name]>;

export type ScanOutput = ContractOutput<'scan'>;
export type IntentOutput = ContractOutput<'intent'>;
export type ReviewOutput = ContractOutput<'review'>;
export type ReadinessOutput = ContractOutput<'readiness'>;
export type DataFlowOutput = ContractOutput<'data-flow'>;
export type TruthOutput = ContractOutput<'truth'>;
