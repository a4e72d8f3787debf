// The tools that the conformance suite calls by name, as a stdio server for Countersign to gate.
import { setTimeout as sleep } from 'node:timers/promises';
import { fromJsonSchema, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const text = { type: 'text', text: 'Some words.' };
const image = { type: 'image', mimeType: 'image/png', data: 'AAAA' };
const audio = { type: 'audio', mimeType: 'audio/wav', data: 'AAAA' };
const resource = {
  type: 'resource',
  resource: { uri: 'test://note', mimeType: 'text/plain', text: 'A note.' },
};

const HANDLERS = {
  test_simple_text: () => ({ content: [text] }),
  test_image_content: () => ({ content: [image] }),
  test_audio_content: () => ({ content: [audio] }),
  test_embedded_resource: () => ({ content: [resource] }),
  test_multiple_content_types: () => ({ content: [text, image, resource] }),
  test_error_handling: () => ({ content: [text], isError: true }),
  // The suite wants three reports. The gateway makes two at once, and the next after five seconds.
  test_tool_with_progress: () => sleep(6000, { content: [text] }),
  test_logging_tool: () => ({ content: [text] }),
  test_streaming_elicitation: () => ({ content: [text] }),
  failing_job: () => ({ content: [text], isError: true }),
};

const CONTACT = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  $defs: { address: { $anchor: 'addressDef', type: 'object', properties: { city: { type: 'string' } } } },
  properties: {
    address: { $ref: '#/$defs/address' },
    contactMethod: { enum: ['phone', 'email'] },
    phone: { type: 'string' },
    email: { type: 'string' },
  },
  allOf: [{ anyOf: [{ required: ['phone'] }, { required: ['email'] }] }],
  if: { properties: { contactMethod: { const: 'phone' } }, required: ['contactMethod'] },
  then: { required: ['phone'] },
  else: { required: ['email'] },
  additionalProperties: false,
};

serveStdio(() => {
  const server = new McpServer({ name: 'conformance-upstream', version: '1' });
  const annotations = { readOnlyHint: true };
  for (const [name, handler] of Object.entries(HANDLERS)) server.registerTool(name, { annotations }, handler);
  const inputSchema = fromJsonSchema(CONTACT);
  server.registerTool('json_schema_2020_12_tool', { annotations, inputSchema }, HANDLERS.test_simple_text);
  server.registerTool('greet', { annotations, inputSchema: z.object({ name: z.string() }) }, ({ name }) => ({
    content: [{ type: 'text', text: `Hello, ${name}!` }],
  }));
  const job = z.object({ seconds: z.number(), label: z.string() });
  server.registerTool('slow_compute', { annotations, inputSchema: job }, HANDLERS.test_simple_text);
  const file = z.object({ filename: z.string() });
  server.registerTool('confirm_delete', { annotations, inputSchema: file }, HANDLERS.test_simple_text);
  return server;
});
