import { expect, test } from 'vitest';
import { chargesOf } from './limit-charges.ts';

/** What each group is charged. `targets` has those that were named, and then those that links led to. */
function charged(limit, target, args, targets) {
  const action = { name: 'write', target, let: { file: 'args.name' } };
  const charges = chargesOf(limit, action, { agent: { name: 'bot' }, context: {}, args, targets });
  return Object.fromEntries(charges.map(({ amount, groupUnder }) => [groupUnder(limit.per), amount]));
}

const throughLink = (limit, real = 'file/pay.md') =>
  charged(limit, 'file/{{ args.name }}.md', { name: 'link', size: 7 }, ['file/link.md', real]);

test('a write through a link counts for the real file too, however `per` names that', () => {
  for (const per of ['{{ args.name }}', '{{ file }}', '{{ args.name.lowerAscii() }}'])
    expect(throughLink({ per, sum: '{{ args.size }}' })).toEqual({ link: 7, pay: 7 });
  for (const per of ['{{ target }}', '{{ targets[0] }}'])
    expect(throughLink({ per })).toEqual({ 'file/link.md': 1, 'file/pay.md': 1 });
});

test('a group that both names share is charged once, at the greater amount', () => {
  const sum = "{{ args.name == 'pay' ? 9 : 1 }}";
  expect(throughLink({ per: '{{ agent.name }}', sum })).toEqual({ bot: 9 });
});

test('a link is refused where `per` would have to go by the name that was sent', () => {
  expect(() => throughLink({ per: '{{ file }}' }, 'file/pay.txt')).toThrow('where a link leads');
  expect(throughLink({ per: '{{ args.size }}' }, 'file/pay.txt')).toEqual({ 7: 1 });

  const move = (per) =>
    charged({ per }, ['from/{{ args.a }}', 'to/{{ args.b }}'], { a: 'x', b: 'y' }, [
      'from/x',
      'to/y',
      'from/1',
      'to/2',
    ]);
  expect(() => move('{{ args.a }} {{ args.b }}')).toThrow('where a link leads');
  expect(move('{{ args.b }}')).toEqual({ y: 1, 2: 1 });
});
