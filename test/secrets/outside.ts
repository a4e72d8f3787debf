import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const base64 = (text) => Buffer.from(text).toString('base64');

/** The ways in which servers and their frameworks quote a header that they were sent. */
export const echoesOf = (header) => ({
  plain: header,
  [header]: 'as a key',
  base64: ['', 'x', 'xx'].map((before) => base64(`${before}${header}`)),
  base64InLines: base64(`${'x'.repeat(36)}${header}`).replace(/.{76}/g, '$&\r\n'),
  base64OfJson: Buffer.from(JSON.stringify({ authorization: header })).toString('base64url'),
  hex: Buffer.from(header).toString('hex'),
  hexInUpperCase: Buffer.from(header).toString('hex').toUpperCase(),
  urlEscapingAll: Buffer.from(header).toString('hex').replace(/../g, '%$&'),
  jsonEscapingAll: Buffer.from(header).toString('hex').replace(/../g, '\\u00$&'),
  url: encodeURIComponent(header),
  urlKeepingSlashes: encodeURIComponent(header).replaceAll('%2F', '/'),
  urlInLowerCase: encodeURIComponent(header).replace(/%../g, (escape) => escape.toLowerCase()),
  form: new URLSearchParams({ header }).toString(),
  jsonEscapingSlashes: JSON.stringify(header).replaceAll('/', '\\/'),
  jsonEscapingSigns: JSON.stringify(header).replaceAll('=', '\\u003d').replaceAll('+', '\\u002B'),
  html: header.replaceAll('/', '&#x2F;').replaceAll('=', '&#61;'),
});

/**
 * All that Countersign calls: a target, notification endpoints and a trace collector. Each reply echoes the
 * request's credential and body. An order's id ends in how its writes are answered, or in `unobservable`.
 */
export async function startOutside(planted) {
  const received = { orders: [], hooks: [], private: [], v1: [] };
  const changed = new Set();
  const overtaken = new Set();

  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const sent = await buffer(request);
    const [, kind, id] = url.split('/');
    received[kind].push(sent);
    if (kind === 'v1') return void response.end();

    const credential = headers.authorization ?? url;
    const echoes = echoesOf(credential);
    const reply = (status, body, more = {}) =>
      response
        .writeHead(status, `Quoting ${credential}`, {
          'content-type': 'application/json',
          warning: `199 - "${credential} ${echoes.url}"`,
          etag: `"${credential.split(' ').at(-1)}${overtaken.has(id) ? '-2' : ''}"`,
          location: `/sign-in?${echoes.form}`,
          ...more,
        })
        .end(typeof body === 'string' ? body : JSON.stringify(body));
    const answer = { result: planted.result, echoes, sent: sent.toString() };
    if (kind !== 'orders') return reply(received[kind].length === 1 ? 500 : 200, answer);

    const manner = id.split('-').at(-1);
    if (method === 'GET' && manner === 'unobservable')
      return reply(200, `{"${credential}": ${planted.state}`);
    if (method === 'GET') {
      const note = manner === 'drifting' && changed.has(id) ? `${planted.state} again` : planted.state;
      changed.add(id);
      return reply(200, { note, echoes });
    }
    // A target that refuses a condition has another ETag afterwards.
    if (manner === '412') overtaken.add(id);
    if (manner === 'dropped') return void response.destroy();
    if (manner === 'garbled') return void response.socket.end(`${credential} ${planted.result}\r\n\r\n`);
    if (manner === 'text') return reply(200, answer, { 'content-type': 'text/plain' });
    return reply(Number(manner), answer);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Request bodies, by the first segment of their path. */
    received,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
