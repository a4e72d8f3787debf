import { signerOf, type AgentKey } from './kafka/key.ts';
import { openSealed } from './kafka/sealed.ts';
import { openUnsealed } from './kafka/unsealed.ts';
import type { WireOptions } from './kafka/wire.ts';
import type { Abortable, ApiCall, Intake, Proposal, ProposalRequest, PublicProposal } from './types.ts';
import { requireAtLeast } from './waiting.ts';

export type { AgentKey };

const DEFAULT_TIMEOUT_MS = 60_000;
const MAX_OPEN_CALLS = 10_000;

export interface KafkaOptions extends WireOptions {
  /** The agent's key file, as text or parsed. */
  readonly key: AgentKey | string;
  /** How long a request is resent before the call fails. By default a minute. */
  readonly timeoutMs?: number;
}

export interface KafkaIntake extends Intake {
  /**
   * Resolves once the request is acknowledged. With `waitMs`, it follows the proposal and its revisions as `wait`
   * does. With `token`, such as a handoff's, it has that token's authority and not the key's.
   */
  submit(
    request: ProposalRequest,
    options?: Abortable & { readonly waitMs?: number; readonly token?: string },
  ): Promise<PublicProposal & Partial<Proposal>>;
  /** Aborts the calls that are open, and lets the process exit. */
  close(): Promise<void>;
}

/** Joins the topic on which answers come, so that requests can be sent on the intake topic. */
export async function connectKafka({
  key,
  timeoutMs = DEFAULT_TIMEOUT_MS,
  ...options
}: KafkaOptions): Promise<KafkaIntake> {
  requireAtLeast(1, 'timeoutMs', timeoutMs);
  const signer = signerOf(key);
  const { sealingKey } = signer;
  if (!sealingKey) {
    process.emitWarning(
      `The key file of ${signer.agent} has no sealing key, so the broker can read its requests. Replace it with \`countersign key create\`.`,
    );
  }
  const sealed = sealingKey && (await openSealed(options, { ...signer, sealingKey }, timeoutMs));
  const channel = sealed ?? (await openUnsealed(options, signer, timeoutMs));
  const open = new Set<AbortController>();
  let isClosed = false;

  async function whileOpen<Reply>({ signal }: Abortable, call: (signal: AbortSignal) => Promise<Reply>) {
    if (isClosed) throw new Error('This Kafka connection is closed.');
    if (open.size >= MAX_OPEN_CALLS) throw new RangeError(`At most ${MAX_OPEN_CALLS} calls may be open.`);
    const closing = new AbortController();
    open.add(closing);
    try {
      return await call(AbortSignal.any([closing.signal, signal ?? closing.signal]));
    } finally {
      open.delete(closing);
    }
  }

  return {
    submit: (request, { waitMs = 0, token, ...rest } = {}) =>
      whileOpen(rest, (signal) =>
        channel.submit(request, { signal, token, waitMs: requireAtLeast(0, 'waitMs', waitMs) }),
      ),
    send:
      sealed &&
      (<Reply>(call: ApiCall) => whileOpen(call, (signal) => sealed.send<Reply>({ ...call, signal }))),
    close() {
      isClosed = true;
      for (const closing of open) closing.abort();
      return channel.close();
    },
  };
}
