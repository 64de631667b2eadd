// The type of each validator that the build compiles from a schema into generated/.
import type { ValidateFunction } from 'ajv';

declare const validate: ValidateFunction;
export default validate;
