import { expect, it } from 'vitest';
import { habitsOf, sessionIdFor } from './clients.ts';

const callFrom = (name: string, more = {}) => ({
  method: 'tools/call',
  params: { _meta: { 'io.modelcontextprotocol/clientInfo': { name }, ...more } },
});

it.each([
  ['OpenAI Agents', callFrom('mcp'), { maxWaitMs: 3500, needsPlainResults: false }],
  [
    'Pydantic AI',
    callFrom('fastmcp', { progressToken: 3 }),
    { needsPlainResults: true, maxMessageBytes: 2 ** 20 },
  ],
  ['LangChain', callFrom('fastmcp'), { needsPlainResults: false }],
  [
    'a client with a name of its own',
    callFrom('billing', { progressToken: 3 }),
    { needsPlainResults: false },
  ],
])('%s is known by what it sends', (_, message, habits) => {
  expect(habitsOf(message, undefined)).toEqual(habits);
});

it('a session id carries a known name from `initialize`, and no other text of the client', () => {
  const sessionOf = (name: string) => sessionIdFor({ params: { clientInfo: { name } } }, 'ab12');
  expect(habitsOf({ method: 'tools/call' }, sessionOf('mcp')).maxWaitMs).toBe(3500);
  expect(sessionOf('mcp\r\n')).toBe('ab12');
});
