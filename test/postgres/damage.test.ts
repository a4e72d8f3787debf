import { join } from 'node:path';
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

  test('separate services start again once a deleted operation is set aside with its rows', async () => {
    const [site, log] = [await newSite(), await newLog()];
    const admin = site.machine('admin', log.url);
    await admin.command(['activate']);
    await admin.command(['cluster', 'prepare', join(site.folder, 'services')]);
    const services = {};
    for (const name of ['proposer', 'policy', 'approval', 'executor', 'projector'])
      services[name] = await site.machine(`services/${name}`, log.url).start([name]);
    const [bot, reviewer, oncall] = await tokensFrom(admin);
    const propose = (more?) => site.refund(services.proposer.as(bot), more);
    const refund = async (more?) => services.approval.as(reviewer).approve(await propose(more));
    const deleted = await refund({ key: 'ticket' });
    await refund();
    for (const service of Object.values(services)) await service.stop();
    await log.sql(`DELETE FROM countersign.events WHERE stream = '${streamOf(deleted)}'`);
    await expect(services.policy.start(['policy'])).rejects.toThrow('set-aside --missing-rows');

    const order = ['set-aside', streamOf(deleted), '--missing-rows', '--reason', 'Why.', '--json'];
    const { stopId } = JSON.parse((await admin.command(order)).stdout);
    for (const [name, service] of Object.entries(services)) await service.start([name]);
    await services.approval.as(oncall).resume({ id: stopId });
    expect(await propose({ key: 'ticket' })).toMatchObject({ code: 'untrusted_log' });
    expect(await refund()).toMatchObject({ status: 'executed' });
  });
});
