import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';

const text = (words) => ({ content: [{ type: 'text', text: words }] });

/** A server that notes each write in `folder/effects`, and takes a tool's description from `folder/description`. */
export function notesServer(folder, die) {
  const server = new McpServer({ name: 'notes', version: '1' });
  const effect = (name) => appendFileSync(join(folder, 'effects'), `${name}\n`);
  const inputSchema = z.object({ text: z.string() });
  const description = readFileSync(join(folder, 'description'), 'utf8');

  server.registerTool('add', { description, inputSchema }, (note) => {
    effect('add');
    return { content: [...text(note.text).content, IMAGE], structuredContent: { id: 7 } };
  });
  server.registerTool('fail', { inputSchema }, (note) => ({ ...text(note.text), isError: true }));
  server.registerTool('flood', {}, () => text('x'.repeat(100_000)));
  server.registerTool('whoami', {}, () => ({
    ...text(''),
    structuredContent: {
      pid: process.pid,
      variables: Object.keys(process.env),
      role: process.env.ROLE ?? null,
    },
  }));
  server.registerTool('die', {}, async ({ mcpReq }) => {
    effect('die');
    // This opens the reply's stream, so that over HTTP it breaks in the middle.
    await mcpReq.notify({ method: 'notifications/progress', params: { progressToken: 0, progress: 1 } });
    die();
    return new Promise(() => undefined);
  });
  return server;
}

export const IMAGE = { type: 'image', data: 'AAAA', mimeType: 'image/png' };
