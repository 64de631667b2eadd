// Builds JSON Schemas that carry the type of their values, so that each setting is declared once.

/** A JSON Schema. `valueType` is never set: it only tells the compiler the type of a valid value. */
export type Schema<Value> = { readonly valueType?: Value; [keyword: string]: unknown };

export type ValueOf<S> = S extends Schema<infer Value> ? Value : never;

/** An object with these properties, of which only those named in `Present` must be there. */
type ObjectOf<Properties, Present extends keyof Properties> = {
  [Key in Present]: ValueOf<Properties[Key]>;
} & { [Key in Exclude<keyof Properties, Present>]?: ValueOf<Properties[Key]> };

/** The value of a section once its defaults are filled in. */
export type SettingsOf<S extends { properties: object }, Keys = S['properties']> = ObjectOf<
  Keys,
  { [Key in keyof Keys]: Keys[Key] extends { default: unknown } ? Key : never }[keyof Keys]
>;

/** Without a `pattern`, any string that is not blank. */
export const string = (description: string, pattern = '\\S') =>
  ({ description, type: 'string', pattern }) as Schema<string>;

export const integer = (description: string, minimum: number, maximum?: number) =>
  ({ description, type: 'integer', minimum, maximum }) as Schema<number>;

export const positive = (description: string) =>
  ({ description, type: 'number', exclusiveMinimum: 0 }) as Schema<number>;

export const boolean = (description: string) => ({ description, type: 'boolean' }) as Schema<boolean>;

export const strings = (description: string) =>
  ({ description, type: 'array', items: { type: 'string', minLength: 1, maxLength: 1000 } }) as Schema<string[]>;

/** An object that has no keys but these. */
export const object = <Properties extends object, Present extends keyof Properties = never>(
  description: string | undefined,
  properties: Properties,
  required: Present[] = [],
): Schema<ObjectOf<Properties, Present>> => ({
  description,
  type: 'object',
  additionalProperties: false,
  required,
  properties,
});

/** Like `object`, but every key is optional, and so is the content: YAML reads a key with nothing under it as null. */
export const section = <Properties extends object>(description: string, properties: Properties) => ({
  description,
  type: ['object', 'null'],
  additionalProperties: false,
  properties,
});
