import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { mapStrings } from '@countersign/core';
import { createRenderer } from '@countersign/expressions';
import { onTestFinished } from 'vitest';
import { CONNECTOR_TYPES } from './index.ts';

/** A folder with these files, removed after the test. */
export function folderWith(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-connector-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** The messages that loading this step would give. */
export function faultsOf(typeName, step, { use = 'write', settings = {}, observations = [] } = {}) {
  const type = CONNECTOR_TYPES[typeName];
  const parsed = type.step.safeParse(step);
  const faults = parsed.success
    ? type.validateStep(parsed.data, { use, settings, observations })
    : parsed.error.issues;
  return faults.map((fault) => fault.message).join('\n');
}

/** Opens a connection and drives it as the proposer and the executor do. `env` fills `${NAME}` in its settings. */
export async function connect(
  typeName,
  given,
  { folder = tmpdir(), timeoutMs = 10_000, read, write, env = {} } = {},
) {
  const type = CONNECTOR_TYPES[typeName];
  const written = type.settings.parse(given);
  const settings = mapStrings(written, (text) => text.replace(/\$\{(\w+)\}/g, (_, name) => env[name]));
  const code = await type.readCode?.(settings, folder);
  const connector = await type.open(settings, { folder, timeoutMs, code, written });
  onTestFinished(() => connector.close());
  const [reading, writing] = [read, write].map((block) => block && type.credential.parse(block));
  const call = () => ({ credential: reading, signal: AbortSignal.timeout(30_000) });
  const sendFor = (prepared, overrides) => ({
    ...call(),
    credential: writing,
    writes: true,
    key: randomUUID(),
    precondition: prepared.precondition,
    ...overrides,
  });

  async function prepare(step, args = {}, { use = 'write', observations = {} } = {}) {
    const faults = faultsOf(typeName, step, { use, settings, observations: Object.keys(observations) });
    if (faults) throw new Error(faults);
    const render = createRenderer({ args });
    const prepared = await connector.prepare(type.step.parse(step), { ...call(), use, render, observations });
    // Requests and preconditions are stored as JSON between being prepared and being sent.
    return JSON.parse(JSON.stringify(prepared));
  }
  const send = (prepared, overrides) => connector.apply(prepared.request, sendFor(prepared, overrides));

  return {
    connector,
    prepare,
    send,
    confirm: (prepared, overrides) => connector.confirm(prepared.request, sendFor(prepared, overrides)),
    write: async (step, args, overrides) => send(await prepare(step, args), overrides),
    read: async (step, args, overrides) =>
      send(await prepare(step, args, { use: 'read' }), { writes: false, credential: reading, ...overrides }),
    async observe(step, args) {
      const { request } = await prepare(step, args, { use: 'observe' });
      return {
        ...(await connector.observe(request, call())),
        request,
        connection: 'target',
        bind: undefined,
      };
    },
  };
}
