import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { InputError } from '@countersign/core';
import { describe, expect, it } from 'vitest';
import { answering, shopThat } from './shop.fixture.ts';

const observed = async (body, headers, settings?) =>
  (await (await shopThat(answering(200, body, headers), settings)).observe({ get: '/o' })).value;

describe('the content of a reply', () => {
  it.each([
    ['gzip', gzipSync],
    ['Deflate', deflateSync],
    ['br', brotliCompressSync],
    ['gzip, br', (text) => brotliCompressSync(gzipSync(text))],
  ])('is expanded from %s, up to max_reply', async (encoding, compress) => {
    const headers = { 'content-encoding': encoding };
    expect(await observed(compress('{"a":"é"}'), headers)).toEqual({ a: 'é' });
    const bomb = compress(`"${'x'.repeat(100_000)}"`);
    await expect(observed(bomb, headers, { max_reply: '1KiB' })).rejects.toThrow(/max_reply/);
    await expect(observed(bomb.subarray(0, -5), headers)).rejects.toThrow(/decompressed/);
  });

  it.each([
    ['text/plain; charset=ISO-8859-1', Buffer.from('Z\xfcrich', 'latin1'), 'Zürich'],
    ['text/plain; charset="windows-1252"', Buffer.from([0x80, 0x35]), '€5'],
    ['text/plain; charset=windows-1251', Buffer.from([0xe4, 0xe0]), 'да'],
    ['application/json; charset=utf-16le', Buffer.from('\ufeff["é"]', 'utf16le'), ['é']],
    ['application/json', '\ufeff[1]', [1]],
    ['text/csv', '\ufeffa,b', '\ufeffa,b'],
    ['text/plain', '{"a":1}', '{"a":1}'],
  ])('is read exactly as %s', async (type, body, value) => {
    expect(await observed(body, { 'content-type': type })).toEqual(value);
  });

  it.each([
    [{ 'content-type': 'text/plain; charset=shift_jis' }, Buffer.from([0x82])],
    [{ 'content-type': 'text/plain; charset=klingon' }, 'a'],
    [{ 'content-encoding': 'zstd' }, '{}'],
  ])('is refused where %j would lose something', async (headers, body) => {
    await expect(observed(body, headers)).rejects.toThrow(/The target's reply is/);
  });

  it('is written back in the charset that the request declares, or not at all', async () => {
    const shop = await shopThat(answering(204));
    const step = {
      put: '/o',
      headers: { 'content-type': 'text/plain; charset=windows-1252' },
      body: '{{ args.text }}',
    };
    await shop.write(step, { text: 'ü€' });
    expect([...shop.received[0].bytes]).toEqual([0xfc, 0x80]);
    await expect(shop.prepare(step, { text: 'да' })).rejects.toThrow(InputError);
  });
});

describe('a number that JavaScript would round', () => {
  const ID = '1800000000000000123';
  const RECORD = `{"id":${ID},"id_str":"${ID}","a/b":[0.12345678901234567890,1e400],"card":"4000000000000000002","n":7}`;

  it('arrives as its digits, and goes back as the number that it was', async () => {
    const shop = await shopThat(answering(200, RECORD));
    const record = await shop.observe({ get: '/o' });
    expect(record.value).toMatchObject({ id: ID, 'a/b': ['0.12345678901234567890', '1e400'], n: 7 });
    const step = { put: '/o', body: '{{ args.record }}' };
    const prepared = await shop.prepare(
      step,
      { record: record.value },
      { observations: { record: [record] } },
    );
    expect(prepared.request.numbers).toEqual(['/id', '/a~1b/0', '/a~1b/1']);
    expect(await shop.send(prepared)).toMatchObject({ result: { id: ID } });
    expect(shop.received[1].body).toBe(RECORD);
  });

  it('is sent as a number from an argument where the step says so, and nothing else can pass for one', async () => {
    const shop = await shopThat(answering(204));
    const step = {
      post: '/o',
      body: { lines: [{ id: '{{ args.id }}' }], id: '{{ args.id }}' },
      numbers: ['lines.id'],
    };
    await shop.write(step, { id: ID });
    expect(shop.received[0].body).toBe(`{"lines":[{"id":${ID}}],"id":"${ID}"}`);
    await expect(shop.prepare(step, { id: '1,"admin":true' })).rejects.toThrow(InputError);
  });
});

it('a reply with too many values is not parsed, and does not prove a write', async () => {
  const body = `{"ok":false,"rows":[${'0,'.repeat(270_000)}0]}`;
  const shop = await shopThat(answering(200, body));
  await expect(shop.observe({ get: '/o' })).rejects.toThrow('holds more than 262,144 values');
  expect(await shop.write({ post: '/o' })).toMatchObject({ outcome: 'unknown', result: null });
  const asText = await shopThat(answering(200, body, { 'content-type': 'text/plain' }));
  expect(await asText.write({ post: '/o' })).toMatchObject({ outcome: 'unknown' });
});
