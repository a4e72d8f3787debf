import { createHash } from 'node:crypto';
import { currentStatus } from './client.ts';
import { stableJson } from './json.ts';
import type { Proposal } from './types.ts';

/** What a framework knows about one tool call. */
export interface CallIdentity {
  /** The model's own id. It may be missing, or used again. */
  readonly callId?: string;
  /** Where in the conversation the call was made. It must not change when the framework reruns a step. */
  readonly turn?: string | number;
}

/** One intended effect, however many calls ask for it. */
export interface Write {
  readonly key: string;
  /** The latest that was seen of it. */
  proposal?: Proposal;
  /** Set once the model has read that it is done, after which the same call means "again". */
  isReportedDone: boolean;
}

const hashOf = (...parts: unknown[]) => createHash('sha256').update(stableJson(parts)).digest('base64url');

/** It had no effect and nobody said no, so asking again is neither a double nor a nuisance. */
export const hasLapsed = (proposal: Proposal): boolean =>
  proposal.final && proposal.outcome === 'none' && currentStatus(proposal) !== 'rejected';

/**
 * Decides which tool calls of a run are the same write. A key is made of the run, the content and a count,
 * and not of the model's id: a retry gets a new id, and has to find its write even after a restart.
 */
export class Writes {
  readonly #runId: string;
  readonly #byContent = new Map<string, Write[]>();
  readonly #byCall = new Map<string, Write>();

  constructor(runId: string) {
    this.#runId = runId;
  }

  /** `isRerun` says that the framework has delivered this very call before. */
  find(action: string, args: unknown, { callId, turn }: CallIdentity): { write: Write; isRerun: boolean } {
    const content = hashOf(action, args);
    const call = callId ? hashOf(content, callId, turn) : undefined;
    const delivered = call && this.#byCall.get(call);
    if (delivered) return { write: delivered, isRerun: true };

    const earlier = this.#byContent.get(content) ?? [];
    let write = earlier.at(-1);
    if (!write || write.isReportedDone) {
      write = { key: `run-${hashOf(this.#runId, content, earlier.length)}`, isReportedDone: false };
      this.#byContent.set(content, [...earlier, write]);
    }
    if (call) this.#byCall.set(call, write);
    return { write, isRerun: false };
  }

  noteReported(proposal: Proposal): void {
    for (const write of [...this.#byContent.values()].flat()) {
      if (write.proposal?.id !== proposal.id) continue;
      write.proposal = proposal;
      write.isReportedDone ||= proposal.outcome === 'done';
    }
  }
}
