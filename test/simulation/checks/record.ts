// Holds the log against its own format, against what clients were told, and against the views.
import { EVENTS, eventsOf, isOpen } from '../history.ts';
import { kernel } from '../kernel.ts';
import { signerOf } from '../keys.ts';
import { canonical, sha256 } from './hashes.ts';
import { currentRevisionOf, notesOf } from './starts.ts';

const hashOf = ({ signature, ...signed }) => sha256(canonical(signed));

function* faultsInLog({ history, log }) {
  for (const { event, payload, followsForgery } of history.events) {
    const { stream, revision, type, keyId, signature } = event;
    const hash = hashOf(event);
    const before = log.streamOf(stream)[revision - 1]?.event;
    const where = `${type} at ${stream}/${revision}`;
    if (Buffer.from(signature, 'base64url').toString() !== `${keyId}:countersign-event:${hash}`)
      yield `${where} is not what was signed.`;
    if (EVENTS[type]?.signers.includes(signerOf(keyId)) === false) yield `${where} has the wrong signer.`;
    if (event.payloadHash !== (payload ? sha256(payload.salt + canonical(payload.value)) : null))
      yield `${where} has another payload than was signed.`;
    if (followsForgery) yield `${where} builds on a forged event.`;
    else if (event.previousHash !== (before ? hashOf(before) : null)) yield `${where} breaks the chain.`;
  }
}

function isRecorded(history, { route, who, id, reply, answeredStep }) {
  const { stops } = history;
  const isEarlier = ({ step }) => step < answeredStep;
  if (route === 'handOff')
    return eventsOf(history, 'HandoffMinted').some(
      (event) => isEarlier(event) && event.data.handoffId === reply.id,
    );
  if (route === 'start')
    return notesOf(history, currentRevisionOf(history, id), 'StartGranted').some(isEarlier);
  // One that has lapsed, or has yet to be listed, needs no ending.
  if (route === 'endStanding')
    return (
      reply.endedAs === 'expired' ||
      eventsOf(history, 'StandingEnded').some((event) => isEarlier(event) && event.data.standingId === id)
    );
  if (route === 'stop') return stops.get(reply.id)?.setStep < answeredStep;
  if (route === 'resume') return stops.get(reply.id)?.liftedStep < answeredStep;
  const proposal = history.find(reply.id);
  // A plan's status follows from its steps once it has started, and the checker of plans holds it against them.
  const isAsTold = ({ status }) => status === reply.status || status === 'running';
  return (
    proposal?.digest === reply.digest &&
    proposal.events.some((event) => isEarlier(event) && isAsTold(event)) &&
    (!route.startsWith('approve') ||
      eventsOf(proposal, 'VoteCast').some((vote) => isEarlier(vote) && vote.data.voter.name === who))
  );
}

/** The search index has every proposal, and the open work has exactly those that have not ended. */
function* faultsInViews({ history, views }) {
  for (const [name, { hostName, sinceStep, statuses }] of Object.entries(views)) {
    for (const { id, stream, status, events } of history.everyProposalAndPlan()) {
      if (history.isHalted(stream) || events.at(-1).step > sinceStep) continue;
      const isListed = name === 'search' || isOpen(status);
      if (statuses.get(id) !== (isListed ? status : undefined))
        yield `${hostName}'s ${name} has ${id} as ${statuses.get(id)}, and the log as ${status}.`;
    }
    for (const id of statuses.keys())
      if (!history.find(id)) yield `${hostName}'s ${name} has ${id}, and the log does not.`;
  }
}

export function checkRecord(run) {
  const { history } = run;
  for (const fault of [...faultsInLog(run), ...faultsInViews(run)]) kernel.violate('P7', fault);
  for (const call of history.calls) {
    if (call.reply && !isRecorded(history, call))
      kernel.violate(
        'P7',
        `${call.who}'s ${call.route} of ${call.reply.id} was acknowledged and not recorded.`,
      );
  }
  for (const { id, intent, status } of history.proposals.values()) {
    if (intent.action === 'look' && status === 'stopped') kernel.violate('P6', `The read ${id} was stopped.`);
  }
}
