import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { runCommand } from '../support/command.ts';

const guide = readFileSync(join(import.meta.dirname, '../../docs/guides/write-policy.md'), 'utf8');

const write = (target, properties) => ({
  effect: 'irreversible',
  connection: 'airline',
  args: { type: 'object', properties },
  target,
  apply: { post: '/writes' },
  recovery: { instructions: 'Ring the airline.' },
});

test("the guide's examples of `now`, `earlier` and `recheck` pass their own cases", async () => {
  const section = /^## Use the time[^]+?^## /m.exec(guide)[0];
  const blocks = [...section.matchAll(/```yaml\n([^]+?)```/g)].map(([, text]) =>
    parse(text, { merge: true }),
  );
  const ofBooking = () => write('booking/{{ args.booking }}', { booking: { type: 'string' } });
  const actions = {
    cancel_booking: ofBooking(),
    refund_booking: ofBooking(),
    book_seats: write('flight/{{ args.flight }}', { flight: { type: 'string' }, seats: { type: 'integer' } }),
  };
  for (const [name, keys] of blocks.flatMap((block) => Object.entries(block.actions ?? {})))
    Object.assign(actions[name], keys);
  const configuration = {
    version: 1,
    agents: {
      bot: { actions: Object.keys(actions), targets: ['booking/*', 'flight/*'], handoff: 'required' },
    },
    people: { reviewer: { roles: ['approver'] } },
    connections: { airline: { type: 'http', url: 'http://127.0.0.1:1' } },
    actions,
    policy: blocks.flatMap((block) => block.policy ?? []),
  };
  const cases = blocks.flatMap((block) => block.cases ?? []);
  const cwd = mkdtempSync(join(tmpdir(), 'countersign-guide-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, 'countersign.yaml'), JSON.stringify(configuration));
  writeFileSync(join(cwd, 'cases.yaml'), JSON.stringify({ now: '2027-03-02T09:00:00Z', cases }));

  expect(await runCommand(['check', '--cases', 'cases.yaml'], { cwd })).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('11 of 11 cases pass.'),
  });
});
