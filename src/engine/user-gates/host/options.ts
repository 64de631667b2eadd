// Holds what policy sets for a module against the module's own schemas.
import { Ajv } from 'ajv';
import { readText } from '../../../base/files.ts';
import { explainErrors } from '../../../parsing/schema-errors.ts';
import { readYamlFile } from '../../../parsing/yaml-file.ts';
import type { Module } from '../api/types.ts';

const mapOf = (properties: object) => ({ type: 'object', properties });

/** Throws with the line in whichever of `policies` is wrong. */
export function checkOptions({ id, options }: Module, chosen: object, policies: string[]): void {
  const settings = { properties: { mode: {}, optional: {}, ...options }, additionalProperties: false };
  const ajv = new Ajv({ allErrors: true, verbose: true, strict: false, logger: false });
  const validate = ajv.compile(mapOf({ gates: mapOf({ [id]: settings }) }));
  if (validate({ gates: { [id]: chosen } })) return;
  const mistakes = explainErrors(validate.errors ?? []);
  for (const path of policies) if (readText(path)) readYamlFile(path, validate);
  throw new Error(mistakes.map(({ message }) => message).join(' '));
}
