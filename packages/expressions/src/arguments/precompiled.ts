import type { ValidateFunction } from 'ajv';

/**
 * Checks a schema against the meta-schema of 2020-12. Compiling that would take a tenth of a start, so the program's
 * build puts Ajv's code for it here: see scripts/meta-schema.js.
 */
export const precompiledMetaValidator: ValidateFunction | undefined = undefined;
