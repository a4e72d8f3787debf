import { isInvited, lineageOf, PASSKEYS } from '@countersign/core';
import type { OperationStreamEvent, PasskeyEvent } from '@countersign/core';
import { isForged } from '@countersign/identity';
import { recordedOf } from '../recorded.ts';
import type { Entry } from '../source.ts';
import { placeOf, type Findings } from './findings.ts';

const ADVICE = "The approval service's key may have been stolen.";

/** Checks what the approval service's signature cannot vouch for: enrolments, and the votes that passkeys signed. */
export class PasskeyChecker {
  private passkeys = PASSKEYS.kind.initial;

  constructor(private readonly findings: Findings) {}

  /** For authentic events, in the log's order. */
  async check(entry: Entry): Promise<void> {
    if (lineageOf(entry.event.stream) === PASSKEYS.name) this.follow(entry);
    else if (entry.event.type === 'VoteCast') await this.checkVote(entry);
  }

  private follow(entry: Entry): void {
    const event = recordedOf<PasskeyEvent>(entry);
    if (event.type === 'PasskeyEnrolled' && !isInvited(this.passkeys, event.data)) {
      const message = `It enrols a passkey without an operator's link, and so counts for nothing. ${ADVICE}`;
      this.findings.fault('forged_passkey', placeOf(entry), message);
    }
    this.passkeys = PASSKEYS.kind.evolve(this.passkeys, event);
  }

  private async checkVote(entry: Entry): Promise<void> {
    const { data } = recordedOf<Extract<OperationStreamEvent, { type: 'VoteCast' }>>(entry);
    if (!(await isForged(data, data.digest, this.passkeys))) return;
    const message = `This vote on proposal ${data.proposalId} does not bear the signature of its voter's passkey. ${ADVICE}`;
    this.findings.fault('forged_vote', placeOf(entry), message);
  }
}
