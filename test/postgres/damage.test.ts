import { expect, test } from 'vitest';
import { describeOnPostgres, newLog } from './harness.ts';
import { newSite, tokensFrom } from './machines.ts';

const streamOf = ({ id }) => `operation-${id.split('-')[0]}`;

describeOnPostgres('damaged streams', () => {
  test('other work goes on, and a new machine starts once the deleted operation is set aside', async () => {
    const [site, log] = [await newSite(), await newLog()];
    const first = await site.machine('first', log.url).start();
    const [bot, reviewer] = await tokensFrom(first);
    const refundOn = async (machine, more?) =>
      machine.as(reviewer).approve(await site.refund(machine.as(bot), more));
    const [deleted, garbled] = [await refundOn(first, { key: 'ticket' }), await refundOn(first)];
    await refundOn(first);
    await first.stop();
    await log.sql(`DELETE FROM countersign.events WHERE stream = '${streamOf(deleted)}';
      UPDATE countersign.events SET event = '{' WHERE stream = '${streamOf(garbled)}' AND revision = 1`);

    await first.start();
    expect(await refundOn(first)).toMatchObject({ status: 'executed' });
    for (const proposal of [deleted, garbled])
      expect(await first.as(bot).read(proposal)).toMatchObject({ code: 'untrusted_log' });
    const { stdout } = await first.command(['audit', 'verify', '--json']);
    expect(JSON.parse(stdout).damagedStreams).toEqual([deleted, garbled].map(streamOf).sort());

    const second = first.another('second');
    await expect(second.start()).rejects.toThrow('set-aside --missing-rows');
    expect(await first.command(['set-aside', streamOf(deleted), '--reason', 'Why.'])).toMatchObject({
      exitCode: 0,
    });
    await second.start();
    expect(await site.refund(second.as(bot), { key: 'ticket' })).toMatchObject({ code: 'untrusted_log' });
    expect(await refundOn(second)).toMatchObject({ status: 'executed' });
  });
});
