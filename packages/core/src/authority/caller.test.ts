import { describe, expect, test } from 'vitest';
import { authorityBehind, denialOfLostAuthority, presentAuthority } from './caller.ts';

const BOT = { actions: ['read', 'refund'], targets: ['order/**'], owner: 'olga' };

describe("an agent's present authority", () => {
  test('is what the configuration gives it', () => {
    expect(presentAuthority({ bot: BOT }, 'bot')).toEqual({
      agent: { name: 'bot', owner: 'olga', onBehalfOf: null },
      context: {},
      actions: ['read', 'refund'],
      scope: [['order/**']],
    });
  });

  test('is narrowed by its task, and never widened', () => {
    const task = { onBehalfOf: 'kim', context: { id: 7 }, actions: ['refund', 'erase'], scope: [['**']] };
    expect(presentAuthority({ bot: BOT }, 'bot', task)).toEqual({
      agent: { name: 'bot', owner: 'olga', onBehalfOf: 'kim' },
      context: { id: 7 },
      actions: ['refund'],
      scope: [['order/**'], ['**']],
    });
  });

  test.each(['removed', 'constructor'])('is nothing for %s, which the configuration lacks', (name) => {
    expect(presentAuthority({ bot: BOT }, name)).toMatchObject({ actions: [], scope: [[]] });
  });
});

describe('a waiting proposal', () => {
  const proposed = (review?, handoffScope = ['order/1']) => ({
    action: 'refund',
    scope: [['order/**'], handoffScope],
    review: {
      agent: { name: 'bot', owner: 'olga', onBehalfOf: 'kim' },
      ...{ context: {}, targets: ['order/1'], undoes: null, ...review },
    },
  });

  test.each([
    ['stands while its agent is unchanged', { bot: BOT }, undefined],
    ['is denied once its agent is gone', {}, 'unknown_tool'],
    ['is denied once its agent lacks the action', { bot: { ...BOT, actions: ['read'] } }, 'unknown_tool'],
    ['is denied once its target is out of scope', { bot: { ...BOT, targets: ['ticket/*'] } }, 'out_of_scope'],
    ['is denied once its agent has another owner', { bot: { ...BOT, owner: 'otto' } }, 'approval_withdrawn'],
  ])('%s', (_, agents, code) => {
    expect(denialOfLostAuthority(agents, proposed())?.code).toBe(code);
  });

  test('is denied if only one of its targets is out of scope', () => {
    const details = proposed({ targets: ['order/1', 'order/2'] }, ['order/*']);
    const agents = { bot: { ...BOT, targets: ['order/1'] } };
    expect(denialOfLostAuthority(agents, details)).toMatchObject({ code: 'out_of_scope' });
  });

  test("has today's targets of its agent, and still those of its handoff", () => {
    const { scope } = authorityBehind({ bot: { ...BOT, targets: ['**'] } }, proposed());
    expect(scope).toEqual([['**'], ['order/1']]);
  });

  test('that is an undo stands although its agent is gone', () => {
    expect(denialOfLostAuthority({}, proposed({ undoes: 'p1' }))).toBeUndefined();
  });
});
