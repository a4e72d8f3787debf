import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ANSWERS_TOPIC, DEAD_LETTER_TOPIC, INTAKE_TOPIC, kafkaTopicName, TOPICS } from '@countersign/bus';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { describeOnKafka, sharedBrokers } from '../cluster/harness.ts';
import { followTopic, outsideAgent, sealingAgent } from '../cluster/outside-agent.ts';
import { connect } from '../mcp/clients.ts';
import { startOutside } from '../secrets/outside.ts';
import { noteFor, planted, PRIVATE, proposeEveryWay, sendBadRequests } from '../secrets/scenes.ts';
import { markOf, namesFound } from '../secrets/search.ts';
import { deploy } from '../support/deployment.ts';
import { newNamespace } from './harness.ts';

const CONFIG = readFileSync(join(import.meta.dirname, '../secrets/countersign.yaml'), 'utf8');
const OUR_TOPICS = [...Object.values(TOPICS), ANSWERS_TOPIC, DEAD_LETTER_TOPIC];
const LIST_PAGES = ['', '/stops', '/unknown', '/history', '/overview', `/history?q=${PRIVATE.order}`];

/** Where no private text may be. No secret may be anywhere. */
const PUBLIC_PLACES = [
  'log lines',
  'the topics that we write',
  'sealed requests',
  'metrics',
  'traces',
  'notifications',
  'an export without payloads',
  'replies to another agent',
];

/** What must be found in each other place, which shows that it was planted and that the search sees it there. */
const EVERYTHING = Object.keys(PRIVATE);
const PRIVATE_PLACES = {
  'the data files': EVERYTHING,
  'a whole export': EVERYTHING,
  'replies to people': EVERYTHING,
  'inbox pages': [
    'argument',
    'order',
    'state',
    'result',
    'source',
    'evidence',
    'context',
    'comment',
    'reason',
  ],
  'replies to the agent': ['argument', 'order', 'result', 'key'],
  'replies over MCP': ['state'],
  'notifications with private payloads': ['argument', 'order'],
  'sealed answers, once opened': ['argument', 'order', 'key'],
  'unsealed requests': ['argument', 'key'],
};

describeOnKafka('planted secrets and private text', ['kcat', 'openssl', 'python3'], () => {
  // One process with every service holds every secret, and starts sooner than a cluster.
  const namespace = newNamespace();
  const secrets = Object.fromEntries(
    ['read', 'write', 'hookPath', 'hookKey', 'metrics'].map((name) => [name, markOf(name)]),
  );
  const places = Object.fromEntries(
    [...PUBLIC_PLACES, ...Object.keys(PRIVATE_PLACES)].map((name) => [name, []]),
  );
  let outside, system, people;

  /** A token's signature is what makes it one. */
  const plantToken = (name, token) => (secrets[name] = token.split('.').at(-1));
  const plantKey = (name, pem) => (secrets[name] = pem.split('\n')[1].slice(-40));

  /** A client whose replies are all kept in `place`. */
  function recorded(client, place) {
    const record =
      (method) =>
      async (...args) => {
        const reply = await method(...args);
        places[place].push(JSON.stringify(reply));
        return reply;
      };
    return Object.fromEntries(
      Object.entries(client).map(([name, value]) => [name, name === 'token' ? value : record(value)]),
    );
  }

  async function fetchInto(place, path, headers) {
    const response = await fetch(system.url + path, { headers, redirect: 'manual' });
    expect(response.status, path).toBe(200);
    const text = await response.text();
    places[place].push(JSON.stringify([...response.headers]), text);
    return text;
  }
  const bearer = (token) => ({ authorization: `Bearer ${token}` });

  async function readTopic(topic) {
    const args = [
      '-b',
      sharedBrokers().join(),
      '-C',
      '-e',
      '-q',
      '-f',
      '%k %h %s\n',
      '-X',
      'fetch.wait.max.ms=50',
    ];
    const reading = promisify(execFile)('kcat', [...args, '-t', kafkaTopicName(topic, namespace)], {
      encoding: 'buffer',
    });
    return (await reading).stdout;
  }

  beforeAll(async () => {
    outside = await startOutside(planted);
    const env = {
      OUTSIDE_URL: outside.url,
      READ_TOKEN: `r/${secrets.read}+x=`,
      WRITE_TOKEN: `w/${secrets.write}+x=`,
      HOOK_URL: `${outside.url}/hooks/${secrets.hookPath}`,
      PRIVATE_HOOK_URL: `${outside.url}/private/${secrets.hookPath}`,
      HOOK_SECRET: `whsec_${Buffer.from(secrets.hookKey.repeat(2)).toString('base64')}`,
      COUNTERSIGN_METRICS_TOKEN: secrets.metrics,
      COUNTERSIGN_LOG_LEVEL: 'debug',
      COUNTERSIGN_KAFKA: sharedBrokers().join(),
      COUNTERSIGN_KAFKA_NAMESPACE: namespace,
      COUNTERSIGN_KAFKA_PARTITIONS: '1',
      OTEL_EXPORTER_OTLP_ENDPOINT: outside.url,
    };
    system = await deploy({ config: CONFIG, env });
    const names = ['starter', 'bot', 'stranger', 'reviewer', 'oncall'];
    people = Object.fromEntries((await system.as(...names)).map((client, index) => [names[index], client]));
    for (const name of names) plantToken(name, people[name].token);
  });
  afterAll(async () => {
    outside?.close();
    await system?.close();
  });

  // This happens once, before whichever case runs first. `beforeAll` could not poll or open an MCP client.
  let filling;
  beforeEach(() => (filling ??= fillThePlaces()));

  /** Takes what was planted through every kind of request and ending, and keeps all that comes out. */
  async function fillThePlaces() {
    const task = await people.starter.handOff({
      context: { ticket: planted.context },
      onBehalfOf: planted.person,
    });
    plantToken('handoff', task.token);
    const cast = {
      agent: recorded(system.withToken(task.token), 'replies to the agent'),
      anyone: recorded(system.withToken(undefined), 'replies to another agent'),
      reviewer: recorded(people.reviewer, 'replies to people'),
      oncall: recorded(people.oncall, 'replies to people'),
    };
    const { proposals, executed } = await proposeEveryWay(cast);
    await sendBadRequests(cast, executed);
    await useMcp();
    await useIntake(task.token);
    await readAsStranger(proposals);
    await readAsPeople(proposals, cast.oncall);
    await collectTheRest();
  }

  async function useMcp() {
    const { call } = await connect('v2', system.url, people.bot);
    for (const args of [{ order_id: planted.order }, { [planted.unlisted]: planted.argument }])
      places['replies over MCP'].push(JSON.stringify(await call('get_order', args)));
  }

  async function useIntake(token) {
    const keyFile = JSON.parse((await system.local('key', 'create', 'bot')).stdout);
    plantKey('agentKey', keyFile.privateKey);
    const onKafka = { ...system, topology: { brokers: sharedBrokers(), namespace } };
    const answers = followTopic(onKafka.topology, 'answers');
    onTestFinished(answers.stop);
    const body = { ...noteFor(200), key: `sealed ${planted.key}` };
    const sealed = sealingAgent(onKafka, keyFile)('POST', '/v1/proposals', body, {
      id: `sealed ${planted.key}`,
      token,
    });
    await expect.poll(() => sealed.openAmong(answers)).toMatchObject([{ status: 201 }]);
    places['sealed answers, once opened'].push(JSON.stringify(sealed.openAmong(answers)));
    // Even the action's name is sealed, so the name that shows the search to work is put beside them.
    places['sealed requests'].push(await readTopic(INTAKE_TOPIC), 'set_note');

    const send = outsideAgent(onKafka, keyFile);
    const { receipt } = send(noteFor(200), { id: planted.key });
    send(noteFor(200), { keyId: PRIVATE.unlisted });
    await expect.poll(async () => `${await readTopic(TOPICS.outcomes)}`).toContain(receipt);
    await expect.poll(async () => `${await readTopic(DEAD_LETTER_TOPIC)}`).toContain('cause');
  }

  async function readAsStranger(proposals) {
    const stranger = recorded(people.stranger, 'replies to another agent');
    for (const { id } of proposals) {
      expect(await stranger.read({ id })).toMatchObject({ http: 404 });
      await stranger.post(`/v1/proposals/${id}/cancel`, {});
      await stranger.propose('set_note', { order_id: 'of-the-stranger', note: '' }, { revises: id });
    }
    await Promise.all(
      ['/v1/actions', '/v1/proposals', '/v1/stops', '/readyz', '/openapi.json'].map(stranger.get),
    );
  }

  async function readAsPeople(proposals, oncall) {
    const link = new URL((await system.local('sign-in', 'oncall', '--url', system.url)).stdout);
    secrets.signInLink = link.hash.slice(1);
    const { headers } = await fetch(link, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ name: 'oncall', secret: secrets.signInLink }),
    });
    const [cookie] = headers.getSetCookie()[0].split(';');
    plantToken('session', cookie);

    const ids = proposals.map(({ id }) => id);
    const pages = [
      ...LIST_PAGES,
      `/batch?id=${ids.slice(-20).join('&id=')}`,
      ...ids.map((id) => `/proposals/${id}`),
    ];
    for (const page of pages) await fetchInto('inbox pages', `/inbox${page}`, { cookie });
    const paths = [
      'proposals?limit=500',
      'stops',
      'audit/verify',
      'audit/replay',
      ...ids.map((id) => `proposals/${id}/events`),
    ];
    for (const path of paths) await fetchInto('replies to people', `/v1/${path}`, bearer(oncall.token));
  }

  async function collectTheRest() {
    const { received } = outside;
    await expect.poll(() => `${received.hooks}`).toMatch(/outcome\.unknown/);
    await fetchInto('metrics', '/metrics', bearer(secrets.metrics));
    const auditor = bearer(people.oncall.token);
    await fetchInto('a whole export', '/v1/audit/export', auditor);
    const exported = await fetchInto(
      'an export without payloads',
      '/v1/audit/export?payloads=false',
      auditor,
    );
    const eventIds = exported
      .trim()
      .split('\n')
      .flatMap((line) => JSON.parse(line).event?.id ?? []);
    const findUnpublished = async () => {
      const topics = (places['the topics that we write'] = await Promise.all(OUR_TOPICS.map(readTopic)));
      return eventIds.filter((id) => !topics.some((bytes) => bytes.includes(id)));
    };
    await expect.poll(findUnpublished).toEqual([]);
    places['unsealed requests'].push(await readTopic(INTAKE_TOPIC));

    const data = join(system.folder, '.countersign');
    for (const name of readdirSync(data, { recursive: true }).filter((name) => name !== 'keys')) {
      const bytes = readFileSync(join(data, name));
      if (name.endsWith('.key')) plantKey(name, `${bytes}`);
      else if (name.endsWith('sealing.json')) secrets[name] = JSON.parse(`${bytes}`).keys[0].d;
      else places['the data files'].push(bytes);
    }
    // Stopping flushes the log lines and the traces.
    await system.topology.stop();
    places['log lines'].push(system.logs());
    places.traces = received.v1;
    places.notifications = received.hooks;
    places['notifications with private payloads'] = received.private;
  }

  test.each(Object.keys(places))('no secret is in %s', (place) => {
    expect(places[place].join('')).not.toBe('');
    expect(namesFound(secrets, places[place])).toEqual([]);
  });

  test.each(PUBLIC_PLACES)('no private text is in %s', (place) => {
    expect(namesFound({ ...PRIVATE, 'a public name': 'set_note' }, places[place])).toEqual(['a public name']);
  });

  test("an agent is told neither the state that was observed nor a voter's comment", () => {
    const { state, comment, argument } = PRIVATE;
    expect(namesFound({ state, comment, argument }, places['replies to the agent'])).toEqual(['argument']);
  });

  test.each(Object.entries(PRIVATE_PLACES))(
    'private text is found where it belongs: in %s',
    (place, names) => {
      expect(namesFound(PRIVATE, places[place])).toEqual(expect.arrayContaining(names));
    },
  );

  test('the log was at debug level, and the credentials did come back from the target', () => {
    expect(places['log lines'][0]).toContain('"level":20');
    expect(places['a whole export'].join()).toContain('Bearer [redacted]');
  });
});
