export { compileArguments, type ArgumentSchema } from './arguments/compile.ts';
export { ExpressionError, SchemaError } from './errors.ts';
export { compileExpression } from './expression.ts';
export { compileTemplate, createRenderer } from './template.ts';
export type * from './types.ts';
