import { generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import { findCheckpointIn } from '@countersign/audit';
import { hashEvent, signEvent } from '@countersign/core';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { codesOf, newLog, toText, verifyText } from './fixture.ts';

/** Events 1-7 and 9-15 are two refunds, 16-17 a waiting one, and 8 and 18 are checkpoints. */
async function ordinaryLog() {
  const log = newLog();
  const { history } = log;
  const first = history.propose({ target: 'order/1' }).ask().finish();
  history.checkpoint();
  const second = history.propose({ target: 'order/2', note: 'Zoë\u2028☃' }).ask().finish();
  const waiting = history.propose({ target: 'order/3' }).ask();
  history.checkpoint();
  return { ...log, first, second, waiting, lines: await log.export() };
}

/** Each changes the entries in place. The same is then done to the store and to its export. */
const TAMPERINGS = {
  'an edited event': {
    change: (entries) => (entries[10].event.data.voter.name = 'someone-else'),
    fault: ({ second }) => ({ code: 'not_authentic', number: 11, stream: second.stream, revision: 2 }),
  },
  'an edited payload': {
    change: (entries) => (entries[0].payload.value.review.args.amount_cents = 1),
    fault: () => ({
      code: 'not_authentic',
      number: 1,
      message: expect.stringContaining('payload was altered'),
    }),
  },
  'a field that no signature covers': {
    change: (entries) => (entries[3].event.approvedBy = 'lead'),
    fault: () => ({ code: 'not_authentic', number: 4 }),
  },
  'a removed payload': {
    change: (entries) => delete entries[6].payload,
    fault: ({ first }) => ({ code: 'payload_missing', number: 7, stream: first.stream, revision: 5 }),
  },
  'a removed event': {
    change: (entries) => entries.splice(10, 1),
    fault: ({ second }) => ({
      stream: second.stream,
      message: expect.stringContaining('revision 2 should stand'),
    }),
  },
  'the removed last event of a stream': {
    change: (entries) => entries.splice(14, 1),
    fault: () => ({ message: expect.stringContaining('events 8 to 17, and 1 of them are missing') }),
  },
  'events reordered within a stream': {
    change: (entries) => entries.splice(2, 2, entries[3], entries[2]),
    fault: ({ first }) => ({ code: 'out_of_place', number: 3, stream: first.stream, revision: 3 }),
  },
  'events reordered across streams': {
    change: (entries) => entries.splice(11, 2, entries[12], entries[11]),
    fault: () => ({
      number: 18,
      message: expect.stringContaining('events 8 to 17, and they were changed or reordered'),
    }),
  },
  'an event forged with a stranger’s key': {
    change: (entries, { history }) =>
      entries.push(approvalOf(entries[16], { ...history.keys.approval, ...generateKeyPairSync('ed25519') })),
    fault: ({ waiting }) => ({ code: 'not_authentic', number: 19, stream: waiting.stream, revision: 2 }),
  },
  'an event forged with another service’s key': {
    change: (entries, { history }) => entries.push(approvalOf(entries[16], history.keys.executor)),
    fault: () => ({
      number: 19,
      message: expect.stringContaining('executor key may not sign ProposalApproved'),
    }),
  },
  'a removed stream that wrote to a target': {
    change: (entries, { second }) => remove(entries, second.stream),
    fault: ({ second }) => ({ code: 'events_missing', message: expect.stringContaining(second.stream) }),
  },
  'a removed stream that nothing refers to': {
    change: (entries, { waiting }) => remove(entries, waiting.stream),
    fault: () => ({ message: expect.stringContaining('events 8 to 17, and 2 of them are missing') }),
  },
  'a removed checkpoint': {
    change: (entries) => entries.splice(7, 1),
    fault: () => ({ code: 'out_of_place', stream: 'checkpoints', revision: 1 }),
  },
};

const remove = (entries, stream) =>
  entries.splice(0, Infinity, ...entries.filter(({ event }) => event.stream !== stream));

function approvalOf({ event }, key) {
  const after = { revision: event.revision, hash: hashEvent(event) };
  const { logId, stream, timeMs, data } = event;
  return signEvent({ logId, stream, timeMs, data, after, id: 'forged', type: 'ProposalApproved' }, key)
    .stored;
}

function withDatabase({ folder }, work) {
  const db = new Database(join(folder, 'log.db'));
  work(db);
  db.close();
}

const rewriteStore = (log, entries) =>
  withDatabase(log, (db) => {
    db.exec('DELETE FROM events');
    const insert = db.prepare('INSERT INTO events (stream, revision, event, payload) VALUES (?, ?, ?, ?)');
    for (const { event, payload } of entries)
      insert.run(event.stream, event.revision, JSON.stringify(event), JSON.stringify(payload));
  });

test('an untouched log and its export verify, with nothing left unchecked', async () => {
  const log = await ordinaryLog();
  const report = { ok: true, events: 18, streams: 6, checkpoints: 2, effects: 2, faults: [], unchecked: [] };
  expect(await log.verify()).toMatchObject(report);
  expect(await verifyText(toText(log.lines), log.history.keyring)).toMatchObject(report);
});

test.for(Object.keys(TAMPERINGS))(
  'verify names the place of %s, in the store and in an export',
  async (name) => {
    const log = await ordinaryLog();
    const entries = log.lines.slice(1, -1);
    TAMPERINGS[name].change(entries, log);
    const fault = expect.objectContaining(TAMPERINGS[name].fault(log));

    rewriteStore(log, entries);
    expect((await log.verify()).faults).toContainEqual(fault);
    const renumbered = entries.map((entry, index) => ({ ...entry, number: index + 1 }));
    const report = await verifyText(
      toText([log.lines[0], ...renumbered, log.lines.at(-1)]),
      log.history.keyring,
    );
    expect(report).toMatchObject({ ok: false, faults: expect.arrayContaining([fault]) });
  },
);

test('a record in the store that is not JSON is named, and a damaged payload is not quoted', async () => {
  const log = await ordinaryLog();
  withDatabase(log, (db) => db.exec("UPDATE events SET payload = 'a secret' WHERE position = 9"));
  const report = await log.verify();
  expect(report.faults[0]).toMatchObject({ code: 'unreadable', number: 9 });
  expect(JSON.stringify(report)).not.toContain('a secret');
  withDatabase(log, (db) => db.exec("UPDATE events SET event = '{' WHERE position = 12"));
  expect(await log.verify()).toMatchObject({
    events: 18,
    faults: expect.arrayContaining([expect.objectContaining({ code: 'unreadable', number: 12 })]),
  });
});

describe('a cut-off tail', () => {
  test('shows only against a checkpoint or an export that was kept elsewhere', async () => {
    const log = await ordinaryLog();
    rewriteStore(log, log.lines.slice(1, 11));
    expect(await log.verify()).toMatchObject({ ok: true, unchecked: [{ code: 'uncovered', count: 2 }] });
    for (const kept of [[log.lines[18].event], log.lines]) {
      const checkpoint = await findCheckpointIn([Buffer.from(toText(kept))]);
      expect((await log.verify({ checkpoint })).faults).toMatchObject([{ code: 'cut_off', number: 10 }]);
    }
  });

  test('still shows once the log has grown past the checkpoint again', async () => {
    const log = await ordinaryLog();
    const checkpoint = log.lines[18].event;
    expect(await log.verify({ checkpoint })).toMatchObject({ ok: true });
    rewriteStore(log, log.lines.slice(1, 16));
    log.history.propose({ target: 'order/4' }).ask().finish();
    expect((await log.verify({ checkpoint })).faults).toMatchObject([
      { code: 'checkpoint_mismatch', number: 17 },
    ]);
  });

  test('cannot be excused by an edited checkpoint', async () => {
    const log = await ordinaryLog();
    const checkpoint = { ...log.lines[18].event, data: log.lines[8].event.data };
    await expect(log.verify({ checkpoint })).rejects.toThrow('checkpoint cannot be trusted');
  });
});

describe('an export', () => {
  test('that is truncated anywhere is noticed', async () => {
    const { lines } = await ordinaryLog();
    const text = toText(lines);
    for (const cut of [toText(lines.slice(0, 9)), toText(lines.slice(0, -1)), text.slice(0, -40)])
      expect(codesOf((await verifyText(cut)).faults)).toContain('cut_off');
    for (const seal of [lines.at(-1), { seal: null }])
      expect(codesOf((await verifyText(toText([...lines.slice(0, 9), seal]))).faults)).toEqual([
        'seal_mismatch',
      ]);
    await expect(verifyText('')).rejects.toThrow('not the header of an export');
  });

  test('names the very lines that were removed, damaged or added', async () => {
    const { lines } = await ordinaryLog();
    const { faults } = await verifyText(`${toText(lines.toSpliced(16, 2))}oops\n`);
    expect(faults[0]).toMatchObject({ line: 17, message: 'Events 16 to 17 are missing before this one.' });
    expect(faults).toContainEqual(expect.objectContaining({ code: 'unreadable', line: 19 }));
  });

  test('reads the same with CRLF and a byte-order mark', async () => {
    const text = toText((await ordinaryLog()).lines);
    expect(await verifyText(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual({
      ...(await verifyText(text)),
      ok: true,
    });
  });

  test('cannot hide a removed payload by claiming to have none', async () => {
    const { lines } = await ordinaryLog();
    delete lines[1].payload;
    lines[0].payloads = false;
    expect((await verifyText(toText(lines))).faults).toMatchObject([{ code: 'seal_mismatch', line: 1 }]);
  });

  test('that was made under other keys fails against the real keyring, and has another fingerprint', async () => {
    const [real, fake] = [await ordinaryLog(), await ordinaryLog()];
    const text = toText(fake.lines);
    expect((await verifyText(text)).keysFingerprint).not.toBe((await real.verify()).keysFingerprint);
    await expect(verifyText(text, real.history.keyring)).rejects.toThrow('trusted keys are those of log');
    const sameId = { ...real.history.keyring, logId: fake.history.keyring.logId };
    expect((await verifyText(text, sameId)).faults[0].message).toContain('not in the keyring');
  });

  test('that is filtered, has no payloads or is unsealed verifies as far as it can, and says how far', async () => {
    const log = await ordinaryLog();
    const filtered = await log.export({ filter: { target: 'order/2' } });
    expect(filtered.slice(1, -1).map(({ number }) => number)).toEqual([9, 10, 11, 12, 14, 15]);
    expect(await verifyText(toText(filtered))).toMatchObject({
      ok: true,
      effects: 1,
      unchecked: [{ code: 'filtered' }],
    });
    expect(await verifyText(toText(filtered.toSpliced(-2, 1)))).toMatchObject({ ok: false });

    const bare = toText(await log.export({ payloads: false }));
    expect(bare).not.toMatch(/private note|order\//);
    const unchecked = [{ code: 'no_payloads' }, { code: 'voters_unknown' }];
    expect(await verifyText(bare)).toMatchObject({ ok: true, effects: 2, unchecked });

    const unsealed = toText(await log.export({}, { key: undefined }));
    const report = await verifyText(unsealed, undefined, { allowUnsealed: true });
    expect(report).toMatchObject({ ok: true, unchecked: [{ code: 'unsealed' }] });
  });
});
