import type { Confirmation, ConfirmationStage, CustomerAnswer } from '@countersign/core';

/** What the top of the customer's page says. */
export interface News {
  readonly title: string;
  readonly text: string;
  readonly tone: 'plain' | 'waiting' | 'good' | 'warning';
  /** `changing` takes no answer, but is worth asking about again. */
  readonly phase: 'open' | 'changing' | 'ended';
}

const ASK_AGAIN = 'If you still want it, please ask again.';

const NEWS: Readonly<Record<ConfirmationStage, News>> = {
  open: {
    title: 'Please confirm this request',
    text: 'Check the details, then confirm or decline. If you did not ask for this, decline.',
    tone: 'plain',
    phase: 'open',
  },
  waiting_for_staff: {
    title: 'Waiting for staff',
    text: 'Staff must still approve the request, so it has not been carried out yet. There is nothing more for you to do.',
    tone: 'waiting',
    phase: 'changing',
  },
  under_way: {
    title: 'In progress',
    text: 'The request is approved, and is not finished yet. There is nothing more for you to do.',
    tone: 'waiting',
    phase: 'changing',
  },
  uncertain: {
    title: 'Not finished yet',
    text: 'We cannot yet say whether the request has been carried out. Please do not ask for it again in the meantime.',
    tone: 'warning',
    phase: 'changing',
  },
  done: { title: 'Done', text: 'The request has been carried out.', tone: 'good', phase: 'ended' },
  partly_done: {
    title: 'Only a part was carried out',
    text: 'To find out why, please ask where you made the request.',
    tone: 'warning',
    phase: 'ended',
  },
  declined: {
    title: 'Declined',
    text: 'The request will not be carried out.',
    tone: 'plain',
    phase: 'ended',
  },
  expired: {
    title: 'This request has expired',
    text: `Time ran out, and the request was not carried out. ${ASK_AGAIN}`,
    tone: 'warning',
    phase: 'ended',
  },
  replaced: {
    title: 'This request was replaced',
    text: 'A changed request has taken its place. If that one needs your confirmation, you will be asked separately.',
    tone: 'warning',
    phase: 'ended',
  },
  withdrawn: {
    title: 'This request was withdrawn',
    text: `It was not carried out. ${ASK_AGAIN}`,
    tone: 'warning',
    phase: 'ended',
  },
  not_done: {
    title: 'This request was not carried out',
    text: 'To find out why, please ask where you made the request.',
    tone: 'warning',
    phase: 'ended',
  },
  revoked: {
    title: 'This link no longer works',
    text: 'To find out what became of the request, please ask where you made it.',
    tone: 'warning',
    phase: 'ended',
  },
};

export const INVALID_LINK: News = {
  title: 'This link does not work',
  text: 'Check that you opened the whole link. If you did, please ask for a new one where you made the request.',
  tone: 'warning',
  phase: 'ended',
};

const ANSWERED = { confirm: 'confirmed', decline: 'declined' };
const BUTTONS = { confirm: 'Confirm', decline: 'Decline' };

function sentenceAboutAnswer({ stage, answer }: Confirmation, pressed?: CustomerAnswer): string | undefined {
  // An earlier press may have counted before the link was revoked, and such a link does not tell.
  if (stage === 'open' || stage === 'revoked') return undefined;
  if (!answer) return pressed && 'Your answer was not recorded.';
  if (answer === pressed) return `You ${ANSWERED[answer]}.`;
  const consequence = pressed
    ? `pressing ${BUTTONS[pressed]} changed nothing`
    : 'this link cannot be used again';
  return `You have already ${ANSWERED[answer]}, so ${consequence}.`;
}

/** It goes by the record and not by the reply to a press, so it is also true when that reply was lost. */
export function newsOf(confirmation: Confirmation, pressed?: CustomerAnswer, progress?: string): News {
  const news = NEWS[confirmation.stage];
  const sentences = [sentenceAboutAnswer(confirmation, pressed), progress, news.text];
  return { ...news, text: sentences.filter(Boolean).join(' ') };
}
