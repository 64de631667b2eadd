// Lets a JSON Schema carry the type of the values that it accepts, so that a format is written down only once.

export interface Schema<Value = unknown> {
  [keyword: string]: unknown;
  /** Never set. It exists only for the compiler. */
  accepts?: Value;
}

export type Infer<S> = S extends Schema<infer Value> ? Value : never;

export type Fields = Record<string, Schema>;

export type InferFields<F> = { [Key in keyof F]: Infer<F[Key]> };
