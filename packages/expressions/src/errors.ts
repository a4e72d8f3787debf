const MAX_QUOTED_CHARS = 60;

/** An expression or template that cannot be compiled or evaluated. */
export class ExpressionError extends Error {
  override readonly name = 'ExpressionError';

  constructor(message: string) {
    super(message.replace(/\s+/g, ' '));
  }
}

/** A JSON Schema that cannot be used. `path` leads to the fault inside it. */
export class SchemaError extends Error {
  override readonly name = 'SchemaError';

  constructor(
    message: string,
    readonly path: (string | number)[] = [],
  ) {
    super(message);
  }
}

export const shorten = (text: string, maxChars = MAX_QUOTED_CHARS): string =>
  text.length > maxChars ? `${text.slice(0, maxChars).replace(/[\ud800-\udbff]$/, '')}…` : text;

export const quote = (text: string): string => JSON.stringify(shorten(text));
