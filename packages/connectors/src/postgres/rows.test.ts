import { setImmediate as aTurn } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { runStatement } from './rows.ts';

const [TEXT, JSONB] = [25, 3802];
const STATEMENT = { sql: 'SELECT', params: [] };

/** A client whose server answers with these cells of one column. */
const clientThatGives = (dataTypeID, cells) => ({
  connection: { stream: { pause: vi.fn(), resume: vi.fn() } },
  query(query) {
    const result = { fields: [{ name: 'a', dataTypeID }], rowCount: cells.length };
    for (const cell of cells) query.emit('row', [cell], result);
    query.emit('end', result);
  },
});

test('each row, and each value inside a JSON cell, counts towards the limit on values', async () => {
  const run = (count) =>
    runStatement(clientThatGives(JSONB, ['1', `[${'0,'.repeat(count - 1)}0]`]), STATEMENT, 1e6);
  expect((await run(249_996)).count).toBe(2);
  await expect(run(249_997)).rejects.toThrow('holds more than 250,000 values');
});

test('rows stay with the server until there is room for them', async () => {
  let free;
  const freed = new Promise((resolve) => (free = resolve));
  const [client, room] = [
    clientThatGives(TEXT, ['abc']),
    { whenFree: () => freed, whenParsable: () => freed, add: vi.fn() },
  ];
  const { pause, resume } = client.connection.stream;
  const running = runStatement(client, STATEMENT, 1e6, 'exact', room);
  await aTurn();
  expect([pause, resume, room.add].map(({ mock }) => mock.calls.length)).toEqual([1, 0, 0]);
  free();
  expect((await running).rows).toEqual([{ a: 'abc' }]);
  expect([resume.mock.calls.length, room.add.mock.calls]).toEqual([1, [[53]]]);
});
