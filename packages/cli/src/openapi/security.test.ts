import { describe, expect, it } from 'vitest';
import { drafted } from './draft.fixture.ts';

const paths = { '/x': { get: {} } };

describe("the connection's address", () => {
  it.each([
    [
      { url: 'https://{zone}.example/', variables: { zone: { default: 'eu' } } },
      undefined,
      'https://eu.example',
    ],
    [{ url: 'https://{tenant}.example' }, undefined, '${API_URL}'],
    [{ url: '/v3' }, undefined, '${API_URL}/v3'],
    [{ url: '/v3' }, 'https://mine.example/', 'https://mine.example/v3'],
    [{ url: '/v3' }, 'https://mine.example/api/v3', 'https://mine.example/api/v3'],
    [{ url: 'https://api.example/v1' }, 'https://mine.example', 'https://mine.example'],
  ])('for the server %j and --url %s is %s', async (server, url, expected) => {
    expect((await drafted(paths, { servers: [server] }, { url })).connection.url).toBe(expected);
  });

  it('is not used for an operation on another server', async () => {
    const all = {
      ...paths,
      '/y': { get: {} },
      '/z': { servers: [{ url: 'https://files.example' }], get: {} },
    };
    expect((await drafted(all)).reasons).toEqual({ get_z: expect.stringContaining('another server') });
    expect((await drafted(all, {}, { only: ['get_z'] })).connection.url).toBe('https://files.example');
  });

  it('must be one that can be called', async () => {
    await expect(drafted(paths, {}, { url: 'mine.example' })).rejects.toThrow('--url cannot be used');
  });
});

describe("the connection's credential", () => {
  const key = { type: 'apiKey', in: 'header', name: 'X-Key' };

  it.each([
    [{ type: 'http', scheme: 'Bearer' }, { authorization: 'Bearer ${API_TOKEN}' }],
    [{ type: 'http', scheme: 'basic' }, { authorization: 'Basic ${API_BASIC}' }],
    [{ type: 'oauth2', flows: { authorizationCode: {} } }, { authorization: 'Bearer ${API_TOKEN}' }],
    [key, { 'x-key': '${API_KEY}' }],
    [{ ...key, in: 'cookie' }, { cookie: 'X-Key=${API_KEY}' }],
  ])('follows the scheme %j', async (scheme, headers) => {
    const { connection } = await drafted(paths, { securitySchemes: { scheme }, security: [{ scheme: [] }] });
    expect(connection).toMatchObject({ read: { headers }, write: { headers } });
  });

  it('may be a key in the query, which no agent can set', async () => {
    const { connection, actions } = await drafted(
      { '/x': { get: { parameters: [{ name: 'X-Key', in: 'query' }] } } },
      { securitySchemes: { key: { ...key, in: 'query' } } },
    );
    expect([connection.read, actions.get_x.apply]).toEqual([
      { query: { 'X-Key': '${API_KEY}' } },
      { get: '/x' },
    ]);
  });

  it('asks an OAuth server only for the scopes that reading, or writing, needs', async () => {
    const client = { type: 'oauth2', flows: { clientCredentials: { tokenUrl: '/token' } } };
    const needing = (scope) => ({ security: [{ client: [scope] }] });
    const all = { '/x/{id}': { get: needing('read'), put: needing('write'), delete: needing('admin') } };
    const { connection } = await drafted(all, { securitySchemes: { client } }, { only: ['put_x_by_id'] });
    const oauth = { token_url: 'https://api.example/token', client_secret: '${API_CLIENT_SECRET}' };
    expect(connection).toMatchObject({
      read: { oauth: { ...oauth, scopes: ['read'] } },
      write: { oauth: { ...oauth, scopes: ['write'] } },
    });
  });

  it('is never an argument, and an operation that needs another is left out', async () => {
    const get = { parameters: [{ name: 'x-key', in: 'header', required: true }] };
    const { actions, reasons } = await drafted(
      { '/x': { get }, '/y': { get }, '/z': { get: { security: [{ admin: [] }] } } },
      { securitySchemes: { key, admin: { type: 'http', scheme: 'basic' } }, security: [{ key: [] }] },
    );
    expect(actions.get_x.args.properties).toEqual({});
    expect(reasons).toEqual({ get_z: expect.stringContaining('another credential, "admin"') });
  });
});

describe('an API that issues its own tokens', () => {
  const at = (tokenUrl, url = '/v1') => ({
    servers: [{ url }],
    securitySchemes: { client: { type: 'oauth2', flows: { clientCredentials: { tokenUrl } } } },
  });

  it.each([
    ['token', '${API_URL}/v1/token'],
    ['/oauth/token', '${API_URL}/oauth/token'],
  ])('has them renewed from %s, also if the document gives no whole address', async (tokenUrl, expected) => {
    expect((await drafted(paths, at(tokenUrl))).connection.read.oauth.token_url).toBe(expected);
  });

  it('says so if they cannot be renewed', async () => {
    expect((await drafted(paths, at('http://login.example/token'))).yaml).toContain('is not renewed');
  });

  it.each([
    ['token', {}],
    ['/v1/token', { bearer: 'TOKEN' }],
    ['https://api.example/v1/token', { url: 'https://test.example' }],
  ])('does not offer %s to agents, with %j', async (tokenUrl, options) => {
    const all = { '/token': { post: {} }, '/cards/token': { post: {} } };
    expect((await drafted(all, at(tokenUrl), options)).reasons).toEqual({
      post_token: expect.stringContaining('issues tokens'),
    });
  });
});
