import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as StdioV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as HttpV1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { PROGRAM } from '../support/program.ts';

export const STOCK_CLIENTS = ['v1', 'v2', 'v2 auto'];

export const proposalOf = (result) => result._meta['countersign/proposal'];
export const textOf = ({ content }) => content.map((block) => block.text).join('\n');

/** A stock client for the length of one test. `kind` is one of the above, perhaps followed by ` stdio`. */
export async function connect(kind, url, { token }, { name = 'test', wait, ...clientOptions } = {}) {
  const isV1 = kind.startsWith('v1');
  const info = { name, version: '1' };
  const negotiation = kind.includes('auto') ? { versionNegotiation: { mode: 'auto' } } : {};
  const client = isV1 ? new ClientV1(info) : new Client(info, { ...negotiation, ...clientOptions });
  const transport = kind.endsWith('stdio')
    ? new (isV1 ? StdioV1 : StdioClientTransport)({
        command: process.execPath,
        args: [PROGRAM, 'mcp'],
        env: { COUNTERSIGN_URL: url, COUNTERSIGN_TOKEN: token },
      })
    : new (isV1 ? HttpV1 : StreamableHTTPClientTransport)(
        new URL(wait === undefined ? '/mcp' : `/mcp?wait=${wait}`, url),
        {
          requestInit: { headers: { authorization: `Bearer ${token}` } },
        },
      );
  await client.connect(transport);
  onTestFinished(() => client.close());

  const call = (tool, args, options?) =>
    isV1
      ? client.callTool({ name: tool, arguments: args }, undefined, options)
      : client.callTool({ name: tool, arguments: args }, options);
  return {
    client,
    call,
    /** Resolves once progress says that the call waits for a person. It goes on waiting as `result`. */
    hold: (tool, args, options?) =>
      new Promise((resolve, reject) => {
        const onprogress = ({ message }) => {
          const [, id] = /^Nothing has run yet\. (?:Proposal|Plan) (\S+)/.exec(message) ?? [];
          if (id) resolve({ id, result });
        };
        const result = call(tool, args, { ...options, onprogress });
        result.then((early) => reject(new Error(`The call did not wait: ${textOf(early)}`)), reject);
      }),
    /** Waits again, as a model would, until the call has ended. */
    async finish(result) {
      while (!proposalOf(result).final)
        result = await call('countersign_wait', { id: proposalOf(result).id });
      return result;
    },
  };
}

/** Reviews a proposal as a person would, and approves the digest that they were shown. */
export const approve = async (person, { id }) => person.approve(await person.until({ id }, 'pending'));
