// Validates the options that policy gives a module against the module's own schemas.
import { Ajv } from 'ajv';
import { readText } from '../../../shared/files.ts';
import { explainSchemaErrors } from '../../../shared/parsing/schema-errors.ts';
import { readYamlFile } from '../../../shared/parsing/yaml-file.ts';
import type { Module } from '../api/types.ts';

const mapOf = (properties: object) => ({ type: 'object', properties });

/** Throws with the line in whichever of `policies` is wrong. */
export function validateModuleOptions({ id, options }: Module, chosen: object, policies: string[]): void {
  const settings = { properties: { mode: {}, optional: {}, ...options }, additionalProperties: false };
  const ajv = new Ajv({ allErrors: true, verbose: true, strict: false, logger: false });
  const validate = ajv.compile(mapOf({ gates: mapOf({ [id]: settings }) }));
  if (validate({ gates: { [id]: chosen } })) return;
  const mistakes = explainSchemaErrors(validate.errors ?? []);
  for (const path of policies) if (readText(path)) readYamlFile(path, validate);
  throw new Error(mistakes.map(({ message }) => message).join(' '));
}
