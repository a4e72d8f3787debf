import { expect, it } from 'vitest';
import { replyRefusing } from './json-rpc.ts';

const replyTo = (message: string) =>
  replyRefusing(Buffer.from(message), { code: 'too_large', message: 'Too large.' });
const PARAMS = `"params":{"id":1,"arguments":{"note":"${'é'.repeat(5000)}","method":"ping","id":2}}`;

it.each([
  [`{"jsonrpc":"2.0","id":7,"method":"tools/call",${PARAMS}}`, 7],
  [`{"method":"tools/call",${PARAMS},"jsonrpc":"2.0","id":"a\\"b"}\n`, 'a"b'],
  [`{ "id": 0, ${PARAMS}, "method": "tools/call" }`, 0],
])('a call is refused in a result, wherever its id stands (%#)', (message, id) => {
  expect(replyTo(message)).toMatchObject({ id, result: { isError: true } });
});

it('any other request is refused in an error', () => {
  expect(replyTo(`{"id":7,"method":"tools/list",${PARAMS}}`)).toMatchObject({
    id: 7,
    error: { code: -32700 },
  });
});

it.each([
  `{"method":"tools/call",${PARAMS}}`,
  '[{"id":7,"method":"tools/call"}]',
  '{"id":18000000000000001234,"method":"tools/call"}',
  '{',
  '',
])('no id is guessed (%#)', (message) => {
  expect(replyTo(message).id).toBeNull();
});
