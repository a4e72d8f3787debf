import { describe, expect, it } from 'vitest';
import { replacingEventData } from './event-stream.ts';
import { observationOf } from './observation.ts';
import { readCallReply } from './reply.ts';
import { answerToReply } from './results.ts';

const REQUEST = { tool: 'save', arguments: {} };
const say = (text) => ({ content: [{ type: 'text', text }] });
const replyOf = (message) =>
  readCallReply(Buffer.from(typeof message === 'string' ? message : JSON.stringify(message)));
const answerTo = (message, more) =>
  answerToReply(replyOf(message), { request: REQUEST, writes: true, isResumed: false, ...more });
const observe = (result, more) => observationOf(replyOf({ result }), { ...REQUEST, ...more });

describe('an error from a tool that writes', () => {
  it.each([
    [{ result: { ...say('No.'), isError: true } }, true],
    [{ result: say('{"ok":false}') }, true],
    [{ error: { code: -32603, message: 'Internal error' } }, true],
    [{ error: { code: -32001, message: 'Request timed out' } }, undefined],
    [{ result: { task: {} } }, undefined],
  ])(
    'as in %j stays unknown, and frees its target only if the step asks and the call is over',
    (reply, frees) => {
      const answer = answerTo(reply, { request: { ...REQUEST, hold_after_error: false } });
      expect([answer.outcome, answer.freesTarget]).toEqual(['unknown', frees]);
      expect(answerTo(reply).freesTarget).toBeUndefined();
    },
  );

  it.each([
    [-32602, 'key must be lower case', 'failed'],
    [-32601, 'Method not found', 'failed'],
    [-32021, 'This needs elicitation.', 'failed'],
    [-32042, 'Sign in first.', 'failed'],
    [-32603, 'Internal error', 'unknown'],
    [-32000, 'Timed out', 'unknown'],
    [-32602, 'MCP error -32602: Invalid tools/call result: content is missing', 'unknown'],
    [-32602, 'Invalid structured content for tool save: id is missing', 'unknown'],
    [-32602, 'Invalid request parameters', 'unknown'],
  ])('with the code %i and the words "%s" is %s, and the agent reads them', (code, message, outcome) => {
    expect(answerTo({ error: { code, message } })).toMatchObject({ outcome, result: say(message) });
  });

  it.each([
    ['MCP error -32602: Input validation error: Invalid arguments for tool save: Required', 'failed'],
    ['MCP error -32602: Tool save disabled', 'failed'],
    ["Input validation error: 'id' is a required property", 'failed'],
    ['Error executing tool save: 2 validation errors for saveArguments\nid\n  Field required', 'failed'],
    ['Error executing tool save: 1 validation error for Receipt\nid\n  Field required', 'unknown'],
    ['MCP error -32602: Output validation error: Invalid structured content for tool save', 'unknown'],
    ['MCP error -32602: Input validation error: Invalid arguments for tool notify: Required', 'unknown'],
    ['Input validation error: the model takes 512 tokens', 'unknown'],
  ])('in the result %j is %s', (text, outcome) => {
    expect(answerTo({ result: { ...say(text), isError: true } }).outcome).toBe(outcome);
  });

  it("proves nothing by an SDK's words if the agent wrote them, or after an earlier round", () => {
    const text = 'Unknown tool: save';
    const message = { result: { ...say(text), isError: true } };
    const outcomes = [{}, { request: { ...REQUEST, arguments: { text } } }, { isResumed: true }].map(
      (more) => answerTo(message, more).outcome,
    );
    expect(outcomes).toEqual(['failed', 'unknown', 'unknown']);
  });

  it('names no host to the agent', () => {
    const message =
      'POST https://svc:pw@crm.internal/v1: ECONNREFUSED 10.0.0.5:443, [fd00::1]:80, ENOTFOUND db.lan';
    expect(answerTo({ error: { code: -32603, message } })).toMatchObject({
      result: say('POST https://[address]/v1: ECONNREFUSED [address], [address], ENOTFOUND [address]'),
      detail: message,
    });
  });
});

describe('a success', () => {
  it.each([
    [{}, { content: [] }],
    [{ content: null, isError: null, structuredContent: null }, { content: [] }],
    [{ content: 'Saved.' }, say('Saved.')],
    [{ content: [{ type: 'text', text: 'Saved.', annotations: null, _meta: null }] }, say('Saved.')],
    [{ content: [{ type: 'json', id: 7 }] }, say('{"type":"json","id":7}')],
    [{ structuredContent: [null, 1] }, { content: [], structuredContent: [null, 1] }],
  ])('is done with the odd result %j', (result, kept) => {
    expect(answerTo({ result, error: null })).toEqual({ outcome: 'done', result: kept });
  });

  it('is in doubt with an error inside, though a read may return such text', () => {
    const structured = { result: { content: [], structuredContent: { errors: ['No.'] } } };
    const text = { result: say('{"ok":false}') };
    const outcomes = [true, false].flatMap((writes) =>
      [structured, text].map((one) => answerTo(one, { writes }).outcome),
    );
    expect(outcomes).toEqual(['unknown', 'unknown', 'failed', 'done']);
    expect(observe(structured.result).problem).toMatch(/`errors` is not empty/);
  });

  it('that cannot be read exactly says so to the agent', () => {
    const message = '{"result":{"content":[],"structuredContent":{"id":1,"id":2}}}';
    expect(answerTo(message)).toMatchObject({
      outcome: 'done',
      result: say(expect.stringContaining('left out')),
    });
    expect(answerTo(message, { writes: false }).outcome).toBe('failed');
  });

  it.each([
    [null, 'unknown'],
    [{ resultType: 'task', taskId: 't' }, 'unknown'],
    [{ task: { taskId: 't' } }, 'unknown'],
    [{ resultType: 'input_required', inputRequests: { sure: {} } }, 'failed'],
  ])('is not %j, which is %s', (result, outcome) => {
    expect(answerTo({ result }).outcome).toBe(outcome);
  });
});

describe('an observation', () => {
  const ALL = ['text', 'structured', 'attachments'];

  it.each([
    [{ ...say('a, b'), nextCursor: 'c' }, ALL],
    [{ ...say('a, b'), structuredContent: { nextCursor: 'c' } }, ALL],
    [
      { structuredContent: { files: { nodes: [], pageInfo: { hasNextPage: true } } } },
      ['structured.files.nodes', 'text'],
    ],
    [say('{"members":[],"response_metadata":{"next_cursor":"c"}}'), ['structured.members', 'text']],
    [{ structuredContent: { items: [], nextCursor: null } }, []],
  ])('says which of its parts are only a first page, unless one is enough (%#)', (result, places) => {
    expect(observe(result).partial).toEqual(places);
    expect(observe(result, { one_page: true }).partial).toEqual([]);
  });

  it.each([say('Z\uFFFDrich'), say('Z\udcfcrich'), { structuredContent: { names: [{ '\uFFFD': 1 }] } }])(
    'is refused if the server lost bytes, unless the step allows that (%#)',
    (result) => {
      expect(() => observe(result)).toThrow(/not UTF-8/);
      expect(observe(result, { lossy_text: true }).value).toHaveProperty('text');
    },
  );
});

it('server-sent events keep their other fields and bytes, wherever the stream is cut', async () => {
  const bytes = Buffer.from('id: 1\r\ndata: é\r\ndata:b\r\n\r\n: ping\n\ndata: kept é\r\r');
  for (let cut = 1; cut < bytes.length; cut++) {
    const stream = ReadableStream.from([bytes.subarray(0, cut), bytes.subarray(cut)]).pipeThrough(
      replacingEventData((data) => (data.toString() === 'é\nb' ? 'ü' : undefined)),
    );
    expect(await new Response(stream).text()).toBe('id: 1\ndata: ü\n\n: ping\n\ndata: kept é\n\n');
  }
});
