import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { AGENTS, listen } from './calls.ts';

export function failsClosedSuite(place) {
  test.for([
    ['is down', undefined],
    ['is some web page', (_, response) => response.end('<html>')],
    [
      'says yes to everything',
      (_, response) => response.end('{"token":"t","id":"1","status":"approved","args":{}}'),
    ],
    ['fails', (_, response) => response.writeHead(500).end('{}')],
    [
      'breaks off',
      (_, response) => response.writeHead(200, { 'content-length': 9 }).write('{', () => response.destroy()),
    ],
  ])('if the server %s', async ([, answer]) => {
    const { url, close } = await listen(answer);
    if (!answer) await close();
    for (const agent of AGENTS)
      expect(await place.converse(agent).shell('ls').before({ url })).toMatchObject({ runs: false });
  });

  test.for(['', 'not.a.token'])('with the token %j', async (token) => {
    const folder = join(place.home, 'elsewhere');
    mkdirSync(join(folder, 'hooks'), { recursive: true });
    writeFileSync(join(folder, 'hooks/codex.token'), token);
    const verdict = await place.converse('codex').shell('ls').before({ folder });
    expect(verdict).toMatchObject({ runs: false, reason: expect.stringContaining('countersign init --for') });
  });

  test('under a stop', async () => {
    const stop = await place.developer.stop({ agent: 'cursor' });
    onTestFinished(() => place.developer.resume(stop));
    const { reply } = await place.converse('cursor').shell('ls').after({}, 'before');
    expect(reply).toMatchObject({ permission: 'deny', user_message: expect.stringContaining('stop --list') });
  });
}
