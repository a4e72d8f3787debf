import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { hasMoreValuesThan } from '@countersign/core';
import {
  deserializeMessage,
  type JSONRPCMessage,
  type Transport,
  type TransportSendOptions,
} from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import { killGroup, signalGroup, spawnGroup } from '../process-group.ts';
import { lastLines } from '../processes.ts';
import { maxValuesWithin } from '../size.ts';
import { SealedReplies } from './sealed-replies.ts';
import { endsOf, idAtEnds } from './oversized-reply.ts';
import { outgoingCall, CALL_ID_HEADER } from './call-options.ts';

/** How long a server gets to end after its input is closed, and again after SIGTERM. */
const GRACE_MS = 2000;
const NEWLINE = 0x0a;
const TOO_LARGE = { code: -32000, message: 'The reply is larger than max_reply allows.' };

export interface ServerProgram {
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly maxReplyBytes: number;
}

/** The SDK's own transport leaves the server in our process group, and parses replies before we see them. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The last lines. They may hold anything, so they are never passed on to our log. */
  stderr = '';
  /** The SDK knows a stdio transport by this and `stderr`. */
  pid: number | undefined;

  readonly #program: ServerProgram;
  readonly #replies = new SealedReplies();
  #child: ChildProcessWithoutNullStreams | undefined;
  #line: Buffer[] = [];
  #lineBytes = 0;

  constructor(program: ServerProgram) {
    this.#program = program;
  }

  async start(): Promise<void> {
    const { command, args, cwd, env } = this.#program;
    const child = spawnGroup(command, args, { cwd, env: { ...getDefaultEnvironment(), ...env } });
    this.pid = child.pid;
    if (child.pid !== undefined) this.#attach(child);
    await once(child, 'spawn');
  }

  send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    return new Promise((resolve) => {
      const stdin = this.#child?.stdin;
      if (!stdin?.writable) throw new Error('The MCP server has ended.');
      const callId = options?.headers?.[CALL_ID_HEADER];
      const json = JSON.stringify(message);
      const call = callId === undefined ? undefined : outgoingCall(callId, json);
      call?.beginSending();
      this.#replies.expect(message);
      // A pipe that breaks is reported when the server closes.
      stdin.write(`${call?.text ?? json}\n`, () => resolve());
    });
  }

  async close(): Promise<void> {
    const child = this.#child;
    if (child?.pid === undefined) return;
    const timers = [
      setTimeout(signalGroup, GRACE_MS, child.pid, 'SIGTERM'),
      setTimeout(killGroup, 2 * GRACE_MS, child),
    ];
    child.stdin.end();
    await once(child, 'close');
    for (const timer of timers) clearTimeout(timer);
  }

  #attach(child: ChildProcessWithoutNullStreams): void {
    this.#child = child;
    for (const stream of [child.stdin, child.stdout, child.stderr]) {
      stream.on('error', (error) => this.onerror?.(error));
    }
    child.stderr
      .setEncoding('utf8')
      .on('data', (text: string) => (this.stderr = lastLines(this.stderr + text)));
    child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    child.on('close', () => {
      this.#child = undefined;
      this.onclose?.();
    });
  }

  #receive(chunk: Buffer): void {
    for (let rest = chunk; rest.length > 0;) {
      const end = rest.indexOf(NEWLINE);
      const part = end === -1 ? rest : rest.subarray(0, end + 1);
      rest = rest.subarray(part.length);
      this.#lineBytes += part.length;
      this.#line.push(part);
      const isTooLarge = this.#lineBytes > this.#program.maxReplyBytes;
      if (isTooLarge) this.#line = endsOf(this.#line);
      if (end === -1) return;
      const line = Buffer.concat(this.#line);
      if (isTooLarge || hasMoreValuesThan(maxValuesWithin(this.#program.maxReplyBytes), line))
        this.#refuse(line);
      else this.#deliver(line);
      this.#line = [];
      this.#lineBytes = 0;
    }
  }

  /** Fails only the call that the line answers, since the server may hold state, and have other calls under way. */
  #refuse(line: Buffer): void {
    const id = idAtEnds(line);
    if (id !== undefined) {
      this.#replies.forget(id);
      this.onmessage?.({ jsonrpc: '2.0', id, error: TOO_LARGE });
      // Otherwise, closing is the only way to tell the call that its answer is lost.
    } else if (this.#child?.stdin.writable) void this.close();
  }

  #deliver(line: Buffer): void {
    try {
      this.onmessage?.(deserializeMessage(this.#replies.seal(line) ?? line.toString()));
    } catch (error) {
      // Many servers print other things between their messages.
      this.onerror?.(error as Error);
    }
  }
}
