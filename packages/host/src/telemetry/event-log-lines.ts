import { findProposal, isOperationEventType, operationIdOfStream, TRANSITIONS } from '@countersign/core';
import type { Operation, Voter } from '@countersign/core';
import type { AppendListener } from '@countersign/log';
import type { Logger } from '@countersign/process';

/** The log levels of events outside operations. Those not listed are bookkeeping, and are logged at debug. */
const LEVELS: Readonly<Record<string, 'warn' | 'info'>> = {
  StopSet: 'warn',
  BreakerWouldTrip: 'warn',
  StopLifted: 'info',
  ConfigurationActivated: 'info',
};

/** Logs each event that this process appends. It sees only the public part, so no payload can leak. */
export function logAppends(logger: Logger): AppendListener {
  return ({ type, stream, data }, state) => {
    const { proposalId, code, attempt, credential, by, voter, stopId, trigger, breaker, configurationHash } =
      data;
    if (!isOperationEventType(type)) {
      logger[LEVELS[type] ?? 'debug']({ stream, stopId, trigger, breaker, by, configurationHash }, type);
      return;
    }
    const facts = findProposal(state as Operation, proposalId as string)?.facts;
    const status = TRANSITIONS[type].to;
    const line = {
      operationId: operationIdOfStream(stream),
      proposalId,
      digest: facts?.digest,
      agent: facts?.agent,
      action: facts?.action,
      status,
      code,
      attempt,
      credential,
      approver: (voter as Voter | undefined)?.name,
      by,
    };
    logger[status === 'unknown' ? 'warn' : 'info'](line, type);
  };
}
