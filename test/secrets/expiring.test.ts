import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { answer, tokenEndpoint } from '../credentials/parts.ts';
import { deploy } from '../support/deployment.ts';
import { echoesOf, startOutside } from './outside.ts';
import { noteFor, planted, PRIVATE, proposeEveryWay } from './scenes.ts';
import { markOf, namesFound } from './search.ts';

test('no token, client secret or secret from a file is recorded or shown, before or after it is replaced', async () => {
  const secrets = Object.fromEntries(
    ['read', 'client', 'nextRead', 'nextClient'].map((name) => [name, markOf(name)]),
  );
  const folder = folderWith();
  const held = [];
  function provide(file, mark) {
    held.push(`s/${mark}+x=`);
    writeFileSync(join(folder, file), `${held.at(-1)}\n`);
  }
  provide('read', secrets.read);
  provide('client', secrets.client);
  const issuer = await tokenEndpoint();
  const allEchoes = () => JSON.stringify([...held, ...issuer.issued].map(echoesOf));
  const outside = await startOutside({
    ...planted,
    get result() {
      return `${planted.result} ${allEchoes()}`;
    },
  });
  onTestFinished(() => outside.close());

  const { notifications, ...document } = parse(
    readFileSync(join(import.meta.dirname, 'countersign.yaml'), 'utf8'),
  );
  document.connections.shop.write = issuer.clientFor('writer', { client_secret: '${CLIENT_SECRET}' });
  document.actions.set_note.reference = 'the note';
  const env = {
    OUTSIDE_URL: outside.url,
    READ_TOKEN_FILE: join(folder, 'read'),
    CLIENT_SECRET_FILE: join(folder, 'client'),
  };
  const system = await deploy({ config: stringify(document), env, inProcess: true });
  onTestFinished(() => system.close());
  const [agent, reviewer, oncall] = await system.as('bot', 'reviewer', 'oncall');
  const { proposals } = await proposeEveryWay({ agent, reviewer, oncall });
  for (const stop of await oncall.stops()) await oncall.resume(stop);

  // The last token was refused, and the token endpoint now quotes what it is sent.
  provide('read', secrets.nextRead);
  provide('client', secrets.nextClient);
  issuer.instead = (asked, response) => {
    answer(response, 401, { error: held.at(-1), error_description: JSON.stringify(asked) });
    return true;
  };
  const [refused, late] = [
    await agent.propose('set_note', noteFor(401).args),
    await agent.propose('set_note', noteFor(200).args),
  ];
  await reviewer.vote(refused);
  await expect
    .poll(async () => JSON.stringify(await reviewer.read(refused)))
    .toContain('No token could be had');
  issuer.instead = undefined;
  await reviewer.vote(late);
  expect(await agent.outcome(late)).toMatchObject({ status: 'executed' });

  const link = new URL(await system.signInLink('oncall'));
  const { headers } = await fetch(link, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ name: 'oncall', secret: link.hash.slice(1) }),
  });
  const [cookie] = headers.getSetCookie()[0].split(';');
  const places = [system.logs(), JSON.stringify(proposals)];
  for (const proposal of [...proposals.slice(0, 10), refused, late]) {
    const page = await fetch(`${system.url}/inbox/proposals/${proposal.id}`, {
      headers: { cookie },
      redirect: 'manual',
    });
    places.push(
      JSON.stringify([await oncall.read(proposal), await oncall.events(proposal)]),
      await page.text(),
    );
    expect(page.status).toBe(200);
  }
  const data = join(system.folder, '.countersign');
  for (const name of readdirSync(data, { recursive: true }))
    if (statSync(join(data, name)).isFile()) places.push(readFileSync(join(data, name)));
  expect(issuer.issued.length).toBeGreaterThan(2);
  expect(namesFound({ ...secrets, ...issuer.issued, result: PRIVATE.result }, places)).toEqual(['result']);
});
