import { join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { CONNECTOR_TYPES } from '@countersign/connectors';
import { describe, expect, it } from 'vitest';
import { connect, folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { codeBlocksOf, read } from './pages.ts';

const pageOf = (name) => `docs/reference/connectors/${name}.md`;
const exampleOf = (name, wanted) =>
  codeBlocksOf(pageOf(name)).find(({ language }) => language === wanted).text;
const DESK = { 'desk.ts': exampleOf('module', 'ts') };

describe.each(Object.entries(CONNECTOR_TYPES))("the manual's page on %s", (name, type) => {
  it('has an example that loads', async () => {
    const people = 'people: { lead: { roles: [approver] }, oncall: { roles: [operator] } }';
    const folder = folderWith({
      ...DESK,
      'example.yaml': `version: 1\n${people}\n${exampleOf(name, 'yaml')}`,
    });
    const { document } = await loadConfiguration(join(folder, 'example.yaml'));
    expect(Object.values(document.connections)).toMatchObject([{ type: name }]);
  });

  it('names every key', () => {
    const keys = [...Object.keys(type.settings.shape), ...Object.keys(type.step.shape)];
    expect(keys.filter((key) => !new RegExp(`\`${key}[\`:]`).test(read(pageOf(name))))).toEqual([]);
  });
});

it("the manual's module closes a ticket once", async () => {
  const desk = await connect('module', { path: 'desk.ts' }, { folder: folderWith(DESK) });
  const input = { id: 'demo-7' };
  const observations = { ticket: [await desk.observe({ call: 'ticket', input })] };
  const prepared = await desk.prepare(
    { call: 'closeTicket', input, if_match: 'ticket' },
    {},
    { observations },
  );
  expect([(await desk.send(prepared)).outcome, (await desk.send(prepared)).outcome]).toEqual([
    'done',
    'stale',
  ]);
});
