import { streamOf, type Stream, type StreamKind } from '../log/stream.ts';
import { fail, ok, type Result } from '../result.ts';

export interface SlackPress {
  readonly proposalId: string;
  readonly answer: 'approve' | 'reject';
  readonly team: string;
  readonly user: string;
}

interface PressEvent {
  readonly type: 'SlackPressTaken';
  readonly data: SlackPress;
}

/** One stream for each press of a button. Its state says whether the press was taken. */
export const SLACK_PRESSES: StreamKind<boolean, PressEvent> = {
  name: 'press',
  signers: { SlackPressTaken: ['approval'] },
  initial: false,
  lastEventSuffices: true,
  evolve: () => true,
};

export const slackPressStream = (id: string): Stream<boolean, PressEvent> => streamOf(SLACK_PRESSES, id);

/** A press is judged once. So one that was refused cannot be replayed at a time when it would count. */
export const takePress = (isTaken: boolean, press: SlackPress): Result<PressEvent[], 'replay'> =>
  isTaken ? fail('replay') : ok([{ type: 'SlackPressTaken', data: press }]);
