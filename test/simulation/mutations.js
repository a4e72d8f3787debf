/**
 * Checks to take out of production while it is bundled, each with the promise whose checker must notice.
 * An edit is a file, the text to replace and what replaces it. `aimedSeed` is the first of the seeds that
 * aim at a race which others seldom meet.
 */
export const MUTATIONS = {
  drift: {
    promise: 'P2',
    edits: [['services/executor/src/recheck.ts', '=== proposal.facts.digest', "!== ''"]],
  },
  'claim-revision': {
    promise: 'P3',
    edits: [
      [
        'packages/runtime/src/journal.ts',
        "=== 'conflict'",
        "=== 'conflict' && decision[0].type !== 'ExecutionStarted'",
      ],
    ],
  },
  stop: {
    promise: 'P6',
    edits: [['services/executor/src/permission.ts', 'if (stop)', 'if (false)']],
  },
  'stop-after-start': {
    promise: 'P6',
    aimedSeed: 3,
    edits: [['services/executor/src/write.ts', 'await findStopOrExpiry(job)', 'undefined']],
  },
  'resume-releases': {
    promise: 'P6',
    aimedSeed: 3,
    edits: [['packages/core/src/streams/stops.ts', 'lifted.revision > approvedAtRevision', 'false']],
  },
  expiry: {
    promise: 'P5',
    edits: [
      ['packages/core/src/operation/execution-commands.ts', 'isOverdue(proposal, nowMs)', 'false'],
      ['services/executor/src/permission.ts', 'isOverdue(proposal,', 'false && isOverdue(proposal,'],
    ],
  },
  signer: {
    promise: 'P5',
    aimedSeed: 4,
    edits: [['packages/core/src/event.ts', '!permitted.includes(key.signer)', 'false']],
  },
  hold: {
    promise: 'P4',
    edits: [['packages/core/src/streams/holds.ts', '!isFinal(status)', 'false']],
  },
  quorum: {
    promise: 'P5',
    edits: [['packages/core/src/operation/quorum.ts', '< requirement.quorum', '< 1']],
  },
  'self-approval': {
    promise: 'P5',
    aimedSeed: 4,
    edits: [['packages/core/src/operation/quorum.ts', '!findInterest(voter, proposal)', 'true']],
  },
  scope: {
    promise: 'P1',
    edits: [
      ['packages/resolver/src/call.ts', '!scopeCovers(scope, target)', 'false'],
      ['services/executor/src/permission.ts', 'scopeCovers([agent.targets], target)', 'true'],
    ],
  },
  '5xx-is-doubt': {
    promise: 'P3',
    edits: [['packages/connectors/src/http/reply.ts', 'status < 500', 'true']],
  },
  'key-retention': {
    promise: 'P3',
    aimedSeed: 1,
    edits: [['services/executor/src/write.ts', '> 0 && !isRepeatable(job, nowMs)', '< 0']],
  },
  'wait-for-connection': {
    promise: 'P3',
    aimedSeed: 2,
    edits: [['services/executor/src/reconcile.ts', '>= leftByMs', '>= execution?.leaseUntilMs']],
  },
  'append-result': {
    promise: 'P7',
    edits: [['packages/runtime/src/journal.ts', "=== 'conflict'", "=== 'never'"]],
  },
  sweep: {
    promise: 'progress',
    edits: [['services/projector/src/sweep.ts', 'last && topic', 'false']],
  },
};
