import { expect, test } from 'vitest';
import { compileArguments } from './compile.ts';

test('the declared arguments are found through references and alternatives', () => {
  const { declared } = compileArguments({
    type: 'object',
    required: ['cents'],
    $defs: { size: { type: 'string', enum: ['s', 'm'] } },
    properties: {
      cents: { type: 'integer' },
      size: { $ref: '#/$defs/size' },
      notify: { type: 'boolean' },
      memo: { anyOf: [{ type: 'string' }, { type: 'null' }] },
      anything: {},
    },
    oneOf: [
      { required: ['via'], properties: { via: { const: 'card' } } },
      { required: ['via'], properties: { via: { const: 'bank' } } },
    ],
  });
  expect(declared).toEqual([
    { name: 'cents', isRequired: true, allowed: { types: ['integer'], choices: [] } },
    { name: 'size', isRequired: false, allowed: { types: [], choices: ['s', 'm'] } },
    { name: 'notify', isRequired: false, allowed: { types: [], choices: [true, false] } },
    { name: 'memo', isRequired: false, allowed: { types: ['string'], choices: [null] } },
    { name: 'anything', isRequired: false },
    { name: 'via', isRequired: false, allowed: { types: [], choices: ['card', 'bank'] } },
  ]);
});
