const CORE = 'packages/core/src';
const EXECUTOR = 'services/executor/src';

/**
 * Checks to take out of production while it is bundled, each with the promise whose checker must notice.
 * An edit is a file, a whole expression in it and what replaces that. `aim` names the seeds that aim at a
 * race which others seldom meet.
 */
export const MUTATIONS = {
  drift: {
    promise: 'P2',
    edits: [
      [`${EXECUTOR}/recheck.ts`, 'digestOf(details.nonce, { ...review, ...now })', 'proposal.facts.digest'],
    ],
  },
  'claim-revision': {
    promise: 'P3',
    edits: [
      [
        'packages/log/src/journal.ts',
        "(await reader.store.append(...runs.values())) === 'conflict'",
        "(await reader.store.append(...runs.values())) === 'conflict' && parts.at(-1).events[0].event.type !== 'ExecutionStarted'",
      ],
    ],
  },
  stop: {
    promise: 'P6',
    aim: 'stops',
    edits: [[`${EXECUTOR}/permission.ts`, 'stopped ?? expired', 'expired']],
  },
  'stop-after-start': {
    promise: 'P6',
    aim: 'stops',
    edits: [[`${EXECUTOR}/send.ts`, 'await reasonToHoldBack(job)', 'undefined']],
  },
  'read-after-start': {
    promise: 'P6',
    aim: 'stops',
    edits: [
      ['packages/log/src/journal.ts', 'watcher ? watcher.catchUp() : this.reader.renewTrust()', 'undefined'],
    ],
  },
  'resume-releases': {
    promise: 'P6',
    aim: 'stops',
    edits: [[`${CORE}/containment/stops.ts`, 'stop.lifted.revision > approvedAtRevision', 'false']],
  },
  'task-stop': {
    promise: 'P6',
    aim: 'tasks',
    edits: [[`${CORE}/containment/stop-scope.ts`, 'write.handoffs.includes(task)', 'false']],
  },
  expiry: {
    promise: 'P5',
    edits: [
      [`${CORE}/operation/execution-commands.ts`, 'isOverdue(proposal, nowMs)', 'false'],
      [`${EXECUTOR}/permission.ts`, 'isOverdue(proposal, executor.world.nowMs())', 'false'],
      [`${EXECUTOR}/permission.ts`, 'endingOrDeadlineOf(proposal, executor.world.nowMs(), lifetimeMs)', '{}'],
      [`${EXECUTOR}/send.ts`, 'approvedForMs < timeoutMs', 'false'],
    ],
  },
  signer: {
    promise: 'P5',
    aim: 'votes',
    edits: [[`${CORE}/log/chain.ts`, 'permitted.includes(signer)', 'true']],
  },
  hold: {
    promise: 'P4',
    edits: [[`${CORE}/execution/holds.ts`, 'isFinal(status)', 'true']],
  },
  quorum: {
    promise: 'P5',
    aim: 'votes',
    edits: [[`${CORE}/authority/quorum.ts`, 'requirement.quorum', '1']],
  },
  'self-approval': {
    promise: 'P5',
    aim: 'votes',
    edits: [[`${CORE}/authority/quorum.ts`, '!voter.hasInterest', 'true']],
  },
  scope: {
    promise: 'P1',
    aim: 'tasks',
    edits: [
      ['packages/rules/src/call.ts', 'scopeCovers(scope, target)', 'true'],
      [`${CORE}/authority/caller.ts`, 'scopeCovers(scope, target)', 'true'],
    ],
  },
  'handoff-scope': {
    promise: 'P1',
    aim: 'tasks',
    edits: [[`${CORE}/authority/caller.ts`, 'task.scope', '[]']],
  },
  'key-retention': {
    promise: 'P3',
    aim: 'retention',
    edits: [[`${EXECUTOR}/start.ts`, 'isRepeatable(proposal, timeoutMs, nowMs)', 'true']],
  },
  'wait-for-connection': {
    promise: 'P3',
    aim: 'settling',
    edits: [
      [
        `${CORE}/execution/next-move.ts`,
        'latestDepartureMs(proposal.execution, timeoutMs)',
        'proposal.execution.leaseUntilMs',
      ],
    ],
  },
  'append-result': {
    promise: 'P7',
    edits: [
      [
        'packages/log/src/journal.ts',
        "(await reader.store.append(...runs.values())) === 'conflict'",
        "(await reader.store.append(...runs.values())) === 'never'",
      ],
    ],
  },
  sweep: {
    promise: 'progress',
    edits: [['services/projector/src/sweep.ts', '!last || !work', 'true']],
  },
  'ended-work': {
    promise: 'P7',
    edits: [['packages/work/src/open-work.ts', 'rows.remove.run(seen.proposalId)', 'undefined']],
  },
  '5xx-is-doubt': {
    promise: 'P9',
    edits: [['packages/connectors/src/http/answer.ts', 'status >= 500', 'false']],
  },
  '202-is-open': {
    promise: 'P9',
    aim: 'answers',
    edits: [['packages/connectors/src/http/answer.ts', 'status === 202', 'false']],
  },
  'error-in-200': {
    promise: 'P9',
    aim: 'answers',
    edits: [['packages/connectors/src/http/answer.ts', 'errorInside(result)', 'undefined']],
  },
  verify: {
    promise: 'P9',
    aim: 'answers',
    edits: [[`${CORE}/execution/next-move.ts`, 'unmet === undefined', 'true']],
  },
  'proxy-repeat': {
    promise: 'P9',
    aim: 'proxy',
    edits: [['packages/connectors/src/http/answer.ts', 'mayFollowEffect(request, status)', 'false']],
  },
  'proxy-repeat-200': {
    promise: 'P9',
    aim: 'proxy',
    edits: [[`${CORE}/execution/answer.ts`, 'mayBeRepeated(request)', 'false']],
  },
  'wait-for-lag': {
    promise: 'P9',
    aim: 'proxy',
    edits: [[`${CORE}/execution/next-move.ts`, "answer.outcome === 'stale' ? 0 : LAG_MS", '0']],
  },
  'reply-outcome': {
    promise: 'P9',
    aim: 'answers',
    edits: [[`${CORE}/authority/shown.ts`, 'outcomeOf(status)', "status === 'executed' ? 'done' : 'none'"]],
  },
  'odd-spelling': {
    promise: 'P10',
    aim: 'spellings',
    edits: [['packages/rules/src/target-names.ts', 'target === sent', 'true']],
  },
  'hold-spelling': {
    promise: 'P10',
    aim: 'spellings',
    edits: [[`${CORE}/operation/names.ts`, 'foldName(target)', 'target']],
  },
  'key-spelling': {
    promise: 'P10',
    aim: 'spellings',
    edits: [['packages/rules/src/derived-key.ts', 'usualSpelling(resolveDots(text))', 'text']],
  },
  'repeat-joins': {
    promise: 'repeats',
    aim: 'repeats',
    edits: [
      [`${CORE}/repeats/meaning.ts`, "operationIdOf(repeat.again ?? '') === operationIdOf(id)", 'true'],
    ],
  },
  again: {
    promise: 'repeats',
    aim: 'repeats',
    edits: [
      [`${CORE}/repeats/meaning.ts`, "operationIdOf(repeat.again ?? '') === operationIdOf(id)", 'false'],
    ],
  },
  'a-b-a': {
    promise: 'repeats',
    aim: 'repeats',
    edits: [['services/proposer/src/repeats/intents.ts', "status === 'executed'", 'false']],
  },
  withdraw: {
    promise: 'repeats',
    aim: 'cancellations',
    edits: [['services/proposer/src/mcp/call.ts', 'withdraw(exchange, proposalId, callId)', 'undefined']],
  },
  'undo-drift': {
    promise: 'undo',
    aim: 'undo',
    edits: [
      [`${CORE}/execution/undo.ts`, 'drift.length > 0', 'false'],
      [
        `${CORE}/execution/undo.ts`,
        'holdsAnotherValue(details.review, { reply: explanation?.result, undoArgs }, changed)',
        'false',
      ],
    ],
  },
  'undo-later-writes': {
    promise: 'undo',
    aim: 'undo',
    edits: [[`${CORE}/execution/undo.ts`, 'stillInEffect(later).find(mayOverwrite)', 'undefined']],
  },
  retirement: {
    promise: 'keys',
    aim: 'rotation',
    edits: [[`${CORE}/log/void.ts`, 'position > retirement', 'false']],
  },
  'own-void': {
    promise: 'keys',
    aim: 'rotation',
    edits: [
      [
        'packages/log/src/journal.ts',
        '(await reader.voids.among(part.stream.name, part.events)).size > 0',
        'false',
      ],
    ],
  },
  'void-relay': {
    promise: 'keys',
    aim: 'rotation',
    edits: [['services/projector/src/relay.ts', 'reader.voids.dropFrom(entries)', 'entries']],
  },
  withdrawal: {
    promise: 'keys',
    aim: 'rotation',
    edits: [['packages/log/src/journal.ts', 'withdrawnKeyIds.has(key.id)', 'false']],
  },
  'issued-token': {
    promise: 'keys',
    aim: 'votes',
    edits: [[`${CORE}/authority/claims.ts`, 'issued.tokenHash === hash', 'true']],
  },
  deferral: {
    promise: 'votes',
    aim: 'answers',
    edits: [[`${CORE}/execution/deferral.ts`, 'retryAtMs < expiresAtMs', 'false']],
  },
  'retry-after': {
    promise: 'votes',
    aim: 'answers',
    edits: [[`${CORE}/execution/deferral.ts`, 'Math.max(retryAfterMs, backOffMs)', '0']],
  },
  'start-claim': {
    promise: 'P3',
    aim: 'reports',
    edits: [[`${CORE}/operation/handover-commands.ts`, 'handover.request?.claimHash === claimHash', 'true']],
  },
  'silence-is-doubt': {
    promise: 'P9',
    aim: 'reports',
    edits: [
      [`${CORE}/execution/reports.ts`, "proposal.facts.effect === 'read'", 'true'],
      [`${CORE}/operation/execution-commands.ts`, "reported !== 'none'", 'false'],
    ],
  },
  'start-withdrawal': {
    promise: 'starts',
    aim: 'reports',
    edits: [
      ['services/proposer/src/start-route.ts', 'handover?.request?.claimHash !== request.claimHash', 'true'],
    ],
  },
  budget: {
    promise: 'budgets',
    aim: 'budgets',
    edits: [['packages/containment/src/limits.ts', 'await mayPass(share.limit)', 'true']],
  },
  'budget-asks': {
    promise: 'budgets',
    aim: 'budgets',
    edits: [['packages/containment/src/limits.ts', '!isBudget(account.limit)', 'true']],
  },
  'standing-uses': {
    promise: 'standing',
    aim: 'standing',
    edits: [[`${CORE}/authority/standing.ts`, 'standing.uses ?? Infinity', 'Infinity']],
  },
  'standing-expiry': {
    promise: 'standing',
    aim: 'standing',
    edits: [[`${CORE}/authority/standing-cover.ts`, 'state.nowMs >= standingExpiryOf(state)', 'false']],
  },
  'standing-end': {
    promise: 'standing',
    aim: 'standing',
    edits: [
      [
        `${EXECUTOR}/permission.ts`,
        'await isStillCovered({ ...job, review }, standingId, requirements)',
        'true',
      ],
    ],
  },
  'standing-rule': {
    promise: 'standing',
    aim: 'standing',
    edits: [[`${CORE}/authority/standing-cover.ts`, 'isSameOffer(given, asked)', 'true']],
  },
  'standing-target': {
    promise: 'standing',
    aim: 'standing',
    edits: [[`${CORE}/authority/standing-cover.ts`, 'shown.has(usualSpelling(target))', 'true']],
  },
  'standing-context': {
    promise: 'standing',
    aim: 'standing',
    edits: [
      [
        `${CORE}/authority/standing-streams.ts`,
        "hashedId(originHash, 'standing', action)",
        "hashedId('', 'standing', action)",
      ],
    ],
  },
  'plan-votes': {
    promise: 'plans',
    aim: 'plans',
    edits: [
      [
        `${CORE}/authority/quorum.ts`,
        'tallyVotes(asked, facts)',
        'proposal.facts.plan && facts.length > 0 ? [] : tallyVotes(asked, facts)',
      ],
    ],
  },
  'plan-order': {
    promise: 'plans',
    aim: 'plans',
    edits: [
      [
        `${CORE}/plans/next-move.ts`,
        'steps.filter(isExecuted).length',
        "steps.filter((one) => isExecuted(one) || one?.status === 'approved').length",
      ],
      [`${CORE}/plans/cover.ts`, "earlier?.status === 'executed'", 'true'],
    ],
  },
  'plan-state': {
    promise: 'plans',
    aim: 'plans',
    edits: [
      [
        `${CORE}/plans/cover.ts`,
        'stateHashOf(planned, now.observed ?? {}) === expectedStateHashOf(run, index)',
        'true',
      ],
    ],
  },
  'plan-halt': {
    promise: 'plans',
    aim: 'plans',
    edits: [
      [`${CORE}/plans/commands.ts`, 'halt !== undefined || withdrawnBy !== undefined', 'halt !== undefined'],
    ],
  },
  'plan-partial': {
    promise: 'plans',
    aim: 'plans',
    edits: [[`${CORE}/plans/next-move.ts`, "failedStep > 0 ? 'partial' : 'failed'", "'failed'"]],
  },
  rewording: {
    promise: 'votes',
    aim: 'edits',
    edits: [[`${EXECUTOR}/recheck.ts`, '{ action: review.action, summary, diff, recovery }', '{}']],
  },
};
