import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, it, onTestFinished } from 'vitest';
import { drafted, draftFiles, json } from './draft.fixture.ts';

const YAML = `openapi: 3.1.0
x-common: &common
  summary: Café
paths:
  /x:
    get:
      <<: *common
      parameters: [{ name: day, in: query, schema: { enum: [2030-01-31, no] } }]
`;

describe('a document', () => {
  it.each([
    ['api.yaml', YAML],
    ['api.txt', `\ufeff${YAML.replaceAll('\n', '\r\n')}`],
    ['my api #1 (100%).json', Buffer.from(`\ufeff${YAML}`, 'utf16le')],
  ])('is read from %s as people save it', async (name, content) => {
    expect((await draftFiles({ [name]: content })).actions.get_x).toMatchObject({
      description: 'Café.',
      args: { properties: { day: { enum: ['2030-01-31', 'no'] } } },
    });
  });

  it.each([
    ['swagger: "2.0"', 'is Swagger 2. Convert it'],
    ['openapi: 4.0.0', 'Only 3.0 and 3.1'],
    ['<html></html>', 'not an OpenAPI document'],
    ['', 'not an OpenAPI document'],
    ['{"openapi": "3.0.0",\n "paths": {', /Cannot read .* as JSON or YAML: .*\(\d+:\d+\)/],
    [Buffer.from('openapi: caf\xe9', 'latin1'), /Cannot read .*utf-8/i],
  ])('is refused with the cause if it is %s', async (content, message) => {
    await expect(draftFiles({ 'api.yaml': content })).rejects.toThrow(message);
  });

  it('may refer to files in its folder, and to none outside', async () => {
    const post = (operationId, $ref) => ({ post: { operationId, requestBody: json({ $ref }) } });
    const paths = {
      '/a': { $ref: 'paths/a.yaml' },
      '/b': post('b', '../private.json'),
      '/c': post('c', 'gone.yaml'),
    };
    const { actions, reasons, yaml } = await draftFiles({
      'api/api.json': JSON.stringify({ openapi: '3.0.0', paths }),
      'api/paths/a.yaml': JSON.stringify(post('a', '../types.yaml#/Order')),
      'api/types.yaml': "Order: { properties: { id: { $ref: '#/Id' } } }\nId: { type: integer }",
      'private.json': '{"description": "hunter2"}',
    });
    expect(actions.a.args.properties).toEqual({ id: { type: 'integer' } });
    expect(reasons).toEqual({
      b: expect.stringContaining("document's folder"),
      c: expect.stringContaining('gone.yaml'),
    });
    expect(yaml).not.toContain('hunter2');
  });

  it('fetches nothing, and a $ref that fails costs only its own operation', async () => {
    let connections = 0;
    const server = createServer((_, response) => response.end('{}')).on('connection', () => connections++);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const post = ($ref) => ({ post: { requestBody: json({ $ref }) } });
    const { actions, reasons } = await drafted(
      {
        '/remote': post(`http://127.0.0.1:${server.address().port}/schema.json#/A`),
        '/typo': post('#/components/schemas/Nope'),
        '/loop': { get: { parameters: [{ $ref: '#/x-a' }] } },
        '/item': { $ref: '#/nowhere' },
        '/fine': { get: {} },
      },
      { 'x-a': { $ref: '#/x-b' }, 'x-b': { $ref: '#/x-a' } },
    );
    expect([Object.keys(actions), connections]).toEqual([['get_fine'], 0]);
    expect(reasons).toEqual({
      post_remote: expect.stringContaining('fetches nothing'),
      post_typo: expect.stringContaining('nothing there'),
      get_loop: expect.stringContaining('back to itself'),
      '/item': expect.stringContaining('nothing there'),
    });
  });

  it('is not blown up by aliases within aliases', async () => {
    const levels = Array.from(
      { length: 40 },
      (_, n) => `x-${n + 1}: &a${n + 1} { properties: { l: *a${n}, r: *a${n} } }`,
    );
    const body = '{ content: { application/json: { schema: *a40 } } }';
    const lines = [
      'openapi: 3.0.0',
      'x-0: &a0 {}',
      ...levels,
      `paths: { /x: { post: { requestBody: ${body} } } }`,
    ];
    expect((await draftFiles({ 'api.yaml': lines.join('\n') })).yaml.length).toBeLessThan(100_000);
  });
});
