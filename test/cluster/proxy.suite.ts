import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

export function proxySuite(business, proxy) {
  test('it carries a proposal and its approval over TLS', async () => {
    const paid = business.order();
    const body = { action: 'set_note', args: { order_id: paid.id, note: 'x' }, key: paid.id };
    const { id, digest } = await (
      await proxy.call(business.bot, 'POST', '/v1/proposals?wait=60', body)
    ).json();
    const approved = await proxy.call(business.reviewer, 'POST', `/v1/proposals/${id}/approve?wait=60`, {
      digest,
    });
    expect(await approved.json()).toMatchObject({ status: 'executed' });
    expect(readFileSync(join(business.system.folder, 'access.log'), 'utf8')).not.toContain('wait=');
  });

  test("it and the launcher's origin send every route of the API to the service that has it", async () => {
    const { paths } = await (await proxy.call({}, 'GET', '/openapi.json')).json();
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => [method.toUpperCase(), path.replace('{id}', 'some-id')]),
    );
    expect(routes.length).toBeGreaterThan(10);
    for (const [method, path] of [...routes, ['POST', '/mcp']]) {
      const replies = [
        await proxy.call({}, method, path),
        await fetch(business.system.url + path, { method }),
      ];
      for (const reply of replies)
        expect(await reply.text(), `${method} ${path}`).not.toContain('no such route');
      expect(replies[0].status).toBe(replies[1].status);
    }
  });
}
