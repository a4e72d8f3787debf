export { compileArguments, type ArgumentSchema } from './arguments/compile.ts';
export type { Reading } from './arguments/look-alikes.ts';
export { oncePerBudget, spend, withinBudget } from './budget.ts';
export { ExpressionError, SchemaError } from './errors.ts';
export { compileExpression } from './expression.ts';
export { LOOSE_NAMES, LooseNames } from './loose-names.ts';
export * from './solve.ts';
export { compileTemplate, createRenderer, expressionsIn, renderNames, renderPieces } from './template.ts';
export type * from './types.ts';
