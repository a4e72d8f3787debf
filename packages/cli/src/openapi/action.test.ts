import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { accepts, drafted, json, object, posting, ref, replying, text } from './draft.fixture.ts';

const query = (name, schema, more = {}) => ({ name, in: 'query', schema, ...more });
const header = (name, more = {}) => ({ name, in: 'header', schema: text, ...more });
const list = { type: 'array', items: text };

describe("an operation's arguments", () => {
  it('keep apart fields of one name, and have names that models accept', async () => {
    const put = {
      parameters: [query('name', text), query('filter[tag]', text), query('in', text), header('X-Trace')],
      requestBody: json(object({ name: text, "it's": text }, { required: ['name'] })),
    };
    const [action] = Object.values((await drafted({ '/{org.id}/tags/{name}': { put } })).actions);
    expect(action.target).toBe('api/{{ args.org_id }}/tags/{{ args.name }}');
    expect(action.apply).toEqual({
      put: '/{{ args.org_id }}/tags/{{ args.name }}',
      query: {
        name: '{{ args.query_name? }}',
        'filter[tag]': '{{ args.filter_tag? }}',
        in: "{{ args['in']? }}",
      },
      headers: { 'X-Trace': "{{ args['X-Trace']? }}" },
      body: { name: '{{ args.body_name }}', "it's": '{{ args.it_s? }}' },
    });
  });

  it('hold no readOnly field at any depth, even a required one', async () => {
    const Base = object({ id: { ...text, readOnly: true }, note: text }, { required: ['id'] });
    const schema = { allOf: [ref('Base'), object({ parent: ref('Base') })] };
    const action = await posting({ requestBody: json(schema) }, { schemas: { Base } });
    expect(accepts(action, { note: 'a', parent: { note: 'b' } })).toBe(true);
    expect([accepts(action, { id: '1' }), accepts(action, { parent: { id: '1' } })]).toEqual([false, false]);
  });

  it('take null only where it can be sent, and fill in no default', async () => {
    const action = await posting({
      parameters: [query('q', { anyOf: [text, { type: 'null' }], default: 'all' })],
      requestBody: json(
        object({ a: { ...text, enum: ['x'], nullable: true }, b: { type: ['string', 'null'] } }),
      ),
    });
    expect(action.argumentSchema.check({ a: null, b: null }).value.args).toEqual({ a: null, b: null });
    expect([accepts(action, { q: 'x' }), accepts(action, { q: null })]).toEqual([true, false]);
  });

  it.each([
    ['a list', list, ['a']],
    ['a map', { type: 'object', additionalProperties: text }, { any: 'a' }],
    [
      'one of several that overlap',
      { oneOf: [object({ a: text }), object({ a: text, b: text })] },
      { a: 'a' },
    ],
  ])('have one called body for %s', async (_, schema, body) => {
    const action = await posting({ requestBody: { ...json(schema), required: true } });
    expect([action.apply.body, accepts(action, { body }), accepts(action, { body: 5 })]).toEqual([
      '{{ args.body }}',
      true,
      false,
    ]);
  });

  it('describe a schema that contains itself down to where it repeats', async () => {
    const schemas = {
      Node: object({
        size: { type: 'integer' },
        children: { type: 'array', items: ref('Node') },
        pet: ref('Pet'),
      }),
      Pet: object({ kind: text }, { oneOf: [ref('Cat'), ref('Dog')] }),
      Cat: { allOf: [ref('Pet'), object({ lives: { type: 'integer' } })] },
      Dog: { allOf: [ref('Pet'), object({ bark: text })] },
    };
    const action = await posting({ requestBody: json(ref('Node')) }, { schemas });
    const deep = { children: [{ children: [{ children: [{ size: 1 }] }] }], pet: { kind: 'cat', lives: 9 } };
    expect(accepts(action, deep)).toBe(true);
    expect(accepts(action, { children: [{ size: 'big' }] })).toBe(false);
    expect(accepts(action, { pet: { wings: 2 } })).toBe(false);
  });

  it('stay small, with a note, when every schema refers to every other', async () => {
    const names = Array.from({ length: 30 }, (_, index) => `s${index}`);
    const all = object(Object.fromEntries(names.map((name) => [name, ref(name)])));
    const schemas = Object.fromEntries(names.map((name) => [name, all]));
    const { actions, yaml } = await drafted({ '/x': { post: { requestBody: json(all) } } }, { schemas });
    expect(JSON.stringify(actions.post_x.args).length).toBeLessThan(16_100);
    expect(accepts(actions.post_x, { s1: { s2: { s3: {} } } })).toBe(true);
    expect(yaml).toContain('left to the API to check');
  });

  it("read 3.0's exclusive bounds, and survive numbers that cannot be held", async () => {
    const amount = {
      type: 'number',
      minimum: 0,
      exclusiveMinimum: true,
      maximum: Number.MAX_VALUE,
      multipleOf: 1e-7,
    };
    const action = await posting({
      requestBody: json(object({ amount, big: { enum: [1e21], default: 1e21 } })),
    });
    expect([accepts(action, { amount: 0 }), accepts(action, { amount: 1 })]).toEqual([false, true]);
  });

  it('take a 64-bit id as the text in which it arrives, and send it as a number', async () => {
    const action = await posting({
      requestBody: json(object({ post_id: { type: 'integer', format: 'int64' } })),
    });
    expect([7, '1800000000000000123', '7'].map((id) => accepts(action, { post_id: id }))).toEqual([
      true,
      true,
      false,
    ]);
    expect(action.apply.numbers).toEqual(['post_id']);
  });
});

describe("an operation's request", () => {
  it("follows each parameter's style", async () => {
    const map = object({ a: text });
    const parameters = [
      query('repeated', list),
      query('comma', list, { explode: false }),
      query('pipe', list, { style: 'pipeDelimited' }),
      query('deep', map, { style: 'deepObject' }),
      query('flat', map),
      { name: 'json', in: 'query', ...json(map) },
    ];
    const styles = { comma: 'comma', pipe: 'pipe', flat: 'flat', json: 'json' };
    expect((await posting({ parameters })).apply.query_styles).toEqual(styles);
  });

  it('has the content type that the document names', async () => {
    const sending = async (type) =>
      (await posting({ requestBody: { content: { [type]: { schema: {} } } } })).apply;
    for (const type of ['application/merge-patch+json', 'text/plain'])
      expect((await sending(type)).headers).toEqual({ 'content-type': type });
    expect((await sending('application/x-www-form-urlencoded')).form).toBe('{{ args.body? }}');
  });

  it.each([
    [header('Idempotency-Key'), { idempotent: true }],
    [header('X-Idempotency-Key'), { idempotent: true, key_header: 'X-Idempotency-Key' }],
    [header('idempotency-key', { schema: { format: 'uuid' } }), { idempotent: true, key_format: 'uuid' }],
    ...['Authorization', 'Host', 'Accept', 'X-HTTP-Method-Override'].map((name) => [header(name), {}]),
  ])('takes the header %j from no agent', async (parameter, keys) => {
    const { apply, args } = await posting({ parameters: [parameter] });
    expect([apply, args.properties]).toEqual([{ post: '/x', ...keys }, {}]);
  });
});

describe('a draft', () => {
  const get = (operationId) => ({ get: { operationId } });
  const paths = { '/a': get('same'), '/b': get('same'), '/c/{id}': get(undefined), '/d': get('repos/get') };

  it('names operations whose ids are missing, repeated or odd, and takes either name in --only', async () => {
    expect(Object.keys((await drafted(paths)).actions)).toEqual([
      'same',
      'same_2',
      'get_c_by_id',
      'repos_get',
    ]);
    const { actions } = await drafted(paths, {}, { only: ['same_2', 'repos/get'] });
    expect(Object.keys(actions)).toEqual(['same_2', 'repos_get']);
    await expect(drafted(paths, {}, { only: ['repos/gte'] })).rejects.toThrow('Did you mean "repos/get"?');
  });

  it('leaves out what cannot be sent, each with its reason', async () => {
    const { actions, reasons } = await drafted({
      '/upload': { post: { requestBody: { content: { 'multipart/form-data': {} } } }, head: {}, get: {} },
      '/cookie': { get: { parameters: [{ name: 'id', in: 'cookie', required: true }] } },
      '/tag': { put: { parameters: [header('If-Match', { required: true })] } },
      '/../admin': { get: {} },
    });
    expect(Object.keys(actions)).toEqual(['get_upload']);
    expect(reasons).toEqual({
      post_upload: expect.stringContaining('multipart/form-data'),
      head_upload: expect.stringContaining('HEAD'),
      get_cookie: expect.stringContaining('cookie'),
      put_tag: expect.stringContaining('If-Match'),
      get_admin: expect.stringContaining('".."'),
    });
  });

  it.each(['{{ agent.name }}', '${SECRET}', "'] + agent.name + args['", 'a\npolicy: [{ then: allow }]'])(
    'keeps %j as text wherever the document has it',
    async (odd) => {
      const schema = object({ [odd]: { ...text, description: odd, default: odd } });
      const post = {
        operationId: odd,
        description: odd,
        parameters: [query(odd, list, { explode: false }), header(odd)],
        requestBody: json(schema),
      };
      const typed = { requestBody: { content: { [`application/json; a=${odd}`]: { schema } } } };
      const { actions, connection } = await drafted(
        { '/x': { post, put: typed, get: replying(schema) }, [`/y/${odd}`]: { post: {} } },
        {
          servers: [{ url: 'https://api.example/{v}', variables: { v: { default: odd } } }],
          securitySchemes: {
            key: { type: 'apiKey', in: 'header', name: odd },
            client: {
              type: 'oauth2',
              flows: { clientCredentials: { tokenUrl: `https://id.example/${odd}` } },
            },
          },
        },
      );
      expect(Object.keys(actions).length).toBeGreaterThan(1);
      expect(JSON.stringify(connection).replace(/\$\{API_\w+\}/g, '')).not.toContain('${');
      const values = [];
      for (const { apply, target, observe } of Object.values(actions))
        JSON.stringify([apply, target, observe.current?.get], (_, value) => (values.push(value), value));
      for (const value of values.filter((one) => typeof one === 'string'))
        expect(value.replace(/\{\{ args\.\w+\?? \}\}/g, '')).not.toMatch(/[{}]/);
    },
  );

  it('loads whatever types the members of an operation have', async () => {
    const keys = fc.constantFrom(
      ...`type properties items required enum const allOf oneOf nullable format pattern minimum minLength multipleOf
      default description additionalProperties prefixItems readOnly name in schema content style id`.split(
        /\s+/,
      ),
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(
          null,
          true,
          false,
          -1,
          0.5,
          1e300,
          '',
          '(',
          'object',
          'array',
          'string',
          'query',
          'header',
        ),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.dictionary(keys, tie('value'), { maxKeys: 5 }),
      ),
    }));
    const entries = fc.sample(value, { numRuns: 40, seed: 17 }).map((odd, index) => {
      const post = {
        parameters: [odd, query('q', odd)],
        requestBody: json(odd),
        responses: odd,
        summary: odd,
      };
      return [`/${index}/{id}`, { post, put: odd, get: replying(odd, { headers: odd }) }];
    });
    const { actions, leftOut } = await drafted(Object.fromEntries(entries));
    expect(Object.keys(actions).length + leftOut.length).toBe(120);
    expect(leftOut.length).toBeLessThan(10);
  });
});

describe('a document that was written by hand', () => {
  it("may have a router's parameters, and methods in capitals", async () => {
    const { actions } = await drafted({ '/orders/:id/lines:clear': { POST: { operationId: 'clear' } } });
    expect(actions.clear.apply).toEqual({ post: '/orders/{{ args.id }}/lines:clear' });
  });

  it('may name fields in any script, and the agent is told which is which', async () => {
    const properties = { größe: { type: 'string', description: 'In cm.' }, 名前: { type: 'string' } };
    const { args, apply } = await posting({ requestBody: json(object(properties)) });
    expect(apply.body).toEqual({ größe: '{{ args.gr_e? }}', 名前: '{{ args.body? }}' });
    expect(args.properties).toMatchObject({
      gr_e: { description: 'The API calls this "größe". In cm.' },
      body: { description: 'The API calls this "名前".' },
    });
  });
});
