/** A name that does not resolve, or a method, field, parameter, type or trait that is not as the test needs it. */
const NO_SYMBOL = /\bE(04\d\d|0026|0061|0277|0308|0369|053[12]|0559|0560|0583|0599|0603|0609)\b/;
const NO_CRATE = /\bE0463\b|unlinked crate|undeclared crate|missing crate/;

export const isMissingRustCode = (errors: string): boolean => NO_SYMBOL.test(errors) && !NO_CRATE.test(errors);
