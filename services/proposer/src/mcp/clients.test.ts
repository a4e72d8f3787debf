import { expect, it } from 'vitest';
import { habitsOf, sessionIdFor, waitsOf } from './clients.ts';

const callFrom = (name: string, more = {}) => ({
  method: 'tools/call',
  params: { _meta: { 'io.modelcontextprotocol/clientInfo': { name }, ...more } },
});

it.each([
  ['OpenAI Agents', callFrom('mcp'), { maxWaitMs: 3500, prefersStructured: false }],
  [
    'Pydantic AI',
    callFrom('fastmcp', { progressToken: 3 }),
    { prefersStructured: true, patience: { waitMs: 280_000, rounds: 10 }, maxMessageBytes: 2 ** 20 },
  ],
  ['LangChain', callFrom('fastmcp'), { prefersStructured: false }],
  [
    'a client with a name of its own',
    callFrom('billing', { progressToken: 3 }),
    { prefersStructured: false },
  ],
])('%s is known by what it sends', (_, message, habits) => {
  expect(habitsOf(message, undefined)).toEqual(habits);
});

it('a session id carries a known name from `initialize`, and no other text of the client', () => {
  const sessionOf = (name: string) => sessionIdFor({ params: { clientInfo: { name } } }, 'ab12');
  expect(habitsOf({ method: 'tools/call' }, sessionOf('mcp')).maxWaitMs).toBe(3500);
  expect(sessionOf('mcp\r\n')).toBe('ab12');
});

it('FastMCP gets no further rounds under an earlier revision', () => {
  const { patience } = habitsOf({ params: { _meta: { progressToken: 3 } } }, 'ab12.fastmcp');
  expect(patience).toEqual({ waitMs: 280_000, rounds: 0 });
});

it.each([
  [45_000, undefined, '280000 in rounds', 280_000],
  [0, undefined, '280000 in rounds', 280_000],
  [45_000, 10_000, '10000', 10_000],
  [45_000, 120_000, '45000', 120_000],
  [45_000, 900_000, '45000', 280_000],
  [45_000, 0, '0', undefined],
])('with %s ms set and %s asked for, FastMCP is held for %s, and then %s', (set, asked, first, later) => {
  const habits = habitsOf(callFrom('fastmcp', { progressToken: 3 }), undefined);
  const { waitMs, firstPatience, patience } = waitsOf(habits, set, asked);
  expect(firstPatience ? `${firstPatience.waitMs} in rounds` : `${waitMs}`).toBe(first);
  expect(patience?.waitMs).toBe(later);
});
