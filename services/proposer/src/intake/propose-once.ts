import { fail, intakeStream, ok, type IntakeAnswer, type Result } from '@countersign/core';
import { findVisible } from '@countersign/identity';
import type { Proposer } from '../proposer.ts';
import type { Submission, Submitted } from '../submission.ts';
import type { SealedRequest } from './authenticate.ts';
import { answered, outcomeToRecord, tryToPropose } from './outcome.ts';
import type { Sender } from './sender.ts';

/** The message is not recorded, since it may quote the request. */
const REFUSED_EARLIER = 'An earlier copy of this request was refused. Send it with a new id to be told why.';

async function recall(
  proposer: Proposer,
  { principal }: Sender,
  { proposalId, code, replayed }: IntakeAnswer,
): Promise<Result<Submitted>> {
  if (proposalId === null) return fail({ code: code ?? 'invalid_request', message: REFUSED_EARLIER });
  await proposer.watcher.catchUp();
  const found = await findVisible(proposer, principal, proposalId);
  return found.ok ? ok({ replayed, ...found.value }) : found;
}

/**
 * Whoever can write to the topic can send a request's bytes again. So the log records what became of each id, and
 * a later copy proposes nothing.
 */
export async function proposeOnce(
  proposer: Proposer,
  { id, receipt, expiresAtMs, content, body }: SealedRequest,
  sender: Sender,
  submission: Submission,
): Promise<Result<Submitted>> {
  const { logId, names, reader, journal } = proposer;
  const stream = intakeStream(logId, receipt);
  const requestHash = names.hash('request', id, (body.ok && body.value) ?? null, content.token ?? null);
  let recorded = await reader.load(stream);
  if (!recorded) {
    const submitted = await tryToPropose(proposer, submission);
    const outcome = outcomeToRecord(submitted);
    if (!outcome) return submitted;
    const own = { receipt, requestHash, ...outcome, expiresAtMs };
    recorded = (await journal.record(stream, (latest) => (latest ? [] : answered(own)))) ?? own;
    // They differ only if another proposer took a copy meanwhile, and then the one that was recorded counts.
    if (recorded.proposalId === own.proposalId && recorded.code === own.code) return submitted;
  }
  return recorded.requestHash === requestHash
    ? recall(proposer, sender, recorded)
    : fail({ code: 'id_conflict', message: 'This `id` was used for another proposal.' });
}
