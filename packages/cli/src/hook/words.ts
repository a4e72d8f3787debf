import type { ProposalView } from '@countersign/http';
import type { Answer } from './agents/agent.ts';

const deny = (forModel: string, forPerson: string): Answer => ({ kind: 'deny', forModel, forPerson });

export const stillWaiting = ({ id }: ProposalView, url: string): Answer => {
  const page = `${url}/inbox/proposals/${id}`;
  return deny(
    `Countersign: this call has not run. It is still waiting for a person, as proposal ${id}. Tell the user to decide at ${page}. Then repeat exactly this call, which joins the same proposal. Do not try another way.`,
    `Countersign is still waiting for you. Decide at ${page}, or run: countersign approve ${id}`,
  );
};

export function ended({ id, status, code, message }: ProposalView): Answer {
  if (status === 'stopped')
    return deny(
      `Countersign: this call has not run. Proposal ${id} is stopped, because writes were stopped. Tell the user, and do not try another way. Repeat the call once the user says that the stop is lifted.`,
      'Countersign did not run this call, because writes were stopped. See Stops in the inbox, or run: countersign stop --list',
    );
  const cause =
    message && status !== 'stale' ? ` ${status === 'rejected' ? 'The reason: ' : ''}${message}` : '';
  const advice =
    status === 'stale'
      ? 'A file or the configuration changed while it waited. Look again before you make a new call.'
      : status === 'expired'
        ? 'Nobody decided in time. Ask the user before you repeat it.'
        : 'Do not try to reach the same end in another way.';
  const ending = `${status}${code && code !== status ? ` (${code})` : ''}`;
  return deny(
    `Countersign: this call has not run. Proposal ${id} is ${ending}.${cause}\n${advice}`,
    `Countersign did not run this call: proposal ${id} is ${ending}.`,
  );
}

export const editedInstead = (id: string, edit: string): Answer =>
  deny(
    `Countersign: this call has not run, because a reviewer edited it. Make a new call that does exactly what proposal ${id} approves, and it will run without another review. It approves ${edit}`,
    'Countersign told the agent to make the call as it was edited.',
  );

export const EDITED_MASKS =
  'A reviewer edited it, but saw a hidden file only in masked form, so that edit cannot be made. Ask the user what to change.';

export const ranEdited = (edit: string): string =>
  `Countersign: a reviewer edited this call before it ran. What ran was ${edit}`;

export const SKIPPED_HIDDEN =
  'Countersign left names that begin with a dot out of this search. To search such a file or folder, give it as the path.';

export const unreviewable = (reason: string): Answer =>
  deny(
    `Countersign: this call has not run. ${reason}`,
    'Countersign could not show this call to a reviewer, and refused it.',
  );

export const broken = (cause: string): Answer =>
  deny(
    `Countersign: this call has not run, because it could not be checked. ${cause} Tell the user, and do not try another way.`,
    `Countersign blocked a call that it could not check. ${cause}`,
  );
