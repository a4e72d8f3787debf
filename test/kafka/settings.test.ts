import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { kafkaSettingsIn } from '../../packages/host/src/bus.ts';
import { businessConfig } from '../support/business.ts';
import { runCommand } from '../support/command.ts';
import { run } from '../support/program.ts';

function newProject(edit?) {
  const cwd = mkdtempSync(join(tmpdir(), 'countersign-test-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, 'countersign.yaml'), businessConfig(edit));
  return cwd;
}

test.each([
  [{ COUNTERSIGN_KAFKA_TLS: 'yes' }, 'must be true or false'],
  [{ COUNTERSIGN_KAFKA_PASSWORD: 'secret' }, 'SASL must be one of'],
  [{ COUNTERSIGN_KAFKA_SASL: 'plain', COUNTERSIGN_KAFKA_USERNAME: 'a' }, 'needs a user name and a password'],
  [{ COUNTERSIGN_KAFKA_CERT_FILE: import.meta.filename }, 'go together'],
  [{ COUNTERSIGN_KAFKA_CA_FILE: join(import.meta.dirname, 'absent.pem') }, 'CA_FILE cannot be read'],
])('a Kafka setting that is only half given is refused: %j', (environment, message) => {
  expect(() => kafkaSettingsIn(environment)).toThrow(message);
});

test.each([
  ['esdb://admin:hunter2@127.0.0.1:1', 'COUNTERSIGN_STORE'],
  ['postgres://admin:hunter2@127.0.0.1:1/log', 'COUNTERSIGN_STORE'],
  ['mysql://127.0.0.1:1/log', 'must be a postgres:// or esdb:// URL'],
])('--store %s is refused without repeating a password', async (store, message) => {
  const { stderr, exitCode } = await run(['activate', '--store', store], { cwd: newProject() });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(message)]);
  expect(stderr).not.toContain('hunter2');
});

test('one service of a cluster never makes keys of its own', async () => {
  const cwd = newProject();
  const { stderr } = await run(['serve', '--only', 'policy', '--kafka', '127.0.0.1:1'], { cwd });
  expect(stderr).toContain('There is no Countersign data');
  expect(existsSync(join(cwd, '.countersign'))).toBe(false);
});

test('`cluster prepare` gives each service the variables of its own sections, and names the missing ones', async () => {
  const cwd = newProject((document) => (document.public_url = '${ORIGIN}'));
  const env = {
    ORIGIN: 'https://example.com',
    READ_TOKEN: 'a "b" $c #d\ne',
    WRITE_TOKEN: "it's",
    OTHER: 'x',
  };
  const { stdout } = await runCommand(['cluster', 'prepare', 'out'], { cwd, env });
  const variablesOf = (service) => ({
    ...parseEnv(readFileSync(join(cwd, 'out', service, 'service.env'), 'utf8')),
  });
  const { ORIGIN, READ_TOKEN, WRITE_TOKEN } = env;
  expect(['proposer', 'policy', 'approval', 'executor'].map(variablesOf)).toEqual([
    { ORIGIN, READ_TOKEN },
    {},
    { ORIGIN },
    { READ_TOKEN, WRITE_TOKEN },
  ]);
  expect(stdout).toContain('TARGET_URL is not set here, and the executor needs it.');
  expect(stdout).not.toContain(WRITE_TOKEN);
});

test("`cluster prepare` refuses a value that it cannot quote, and a folder with another log's keys", async () => {
  const cwd = newProject();
  const prepare = (env, ...flags) => runCommand(['cluster', 'prepare', 'out', ...flags], { cwd, env });
  expect((await prepare({ WRITE_TOKEN: `'"` })).stderr).toContain('WRITE_TOKEN cannot be quoted');
  expect(existsSync(join(cwd, 'out'))).toBe(false);
  await prepare({});
  expect((await prepare({}, '--data', 'other')).stderr).toContain('the keys of another log');
});
