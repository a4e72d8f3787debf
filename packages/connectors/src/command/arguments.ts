import { InputError } from '@countersign/core';
import type { RenderedPart } from '@countersign/expressions';
import { isWellFormed } from '../paths.ts';

/** Linux refuses an argument of 128 KiB. */
const MAX_ARGUMENT_BYTES = 100_000;

/** `-` begins an option, and to many programs `@` names a file of further arguments. */
const SPECIAL_START = /^[-@]/;
const NAMED_OPTION = /^-[^=]+=/;

export function reasonToRefuseArgument(template: string): string | undefined {
  const [start = '', rest] = template.split('{{', 2);
  if (rest === undefined || !start.startsWith('-') || NAMED_OPTION.test(start)) return undefined;
  return 'An expression may not name an option. Write --name={{ … }}, or put the value in the next item.';
}

export function joinArgument(parts: readonly RenderedPart[]): string {
  const text = parts.map((part) => part.text).join('');
  if (parts[0]?.fromExpression && SPECIAL_START.test(text)) {
    throw new InputError(
      'A value may not begin with "-" or "@", since the program could take it for an option.',
    );
  }
  if (text.includes('\0') || !isWellFormed(text))
    throw new InputError('A value holds a NUL or broken Unicode.');
  if (Buffer.byteLength(text) > MAX_ARGUMENT_BYTES) {
    throw new InputError(`A value makes an argument of more than ${MAX_ARGUMENT_BYTES} bytes.`);
  }
  return text;
}
