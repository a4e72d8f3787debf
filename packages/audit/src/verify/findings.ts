import type { Entry } from '../source.ts';

const MAX_LISTED_FAULTS = 100;

export interface Place {
  readonly number?: number;
  readonly line?: number;
  readonly stream?: string;
  readonly revision?: number;
}

export interface Fault extends Place {
  readonly code:
    | 'unreadable'
    | 'not_authentic'
    | 'newer_release'
    | 'keys_untrusted'
    | 'retired_key'
    | 'out_of_place'
    | 'events_missing'
    | 'payload_missing'
    | 'checkpoint_mismatch'
    | 'cut_off'
    | 'seal_mismatch'
    | 'broken_lifecycle'
    | 'forged_passkey'
    | 'forged_vote'
    | 'forged_standing'
    | 'standing_overdrawn'
    | 'unapproved_effect'
    | 'second_effect'
    | 'effect_under_stop';
  readonly message: string;
}

export interface Violation {
  readonly code: Fault['code'];
  readonly why: string;
}

export const unapproved = (why: string): Violation => ({ code: 'unapproved_effect', why });

/** What could not be checked, with the words that follow a count of it. */
const GAPS = {
  filtered: 'events are a selection, so only the seal says that no stream or end of one was left out.',
  no_payloads: 'private payloads were left out, so they were not compared with their hashes and digests.',
  uncovered: 'events at the end are under no checkpoint yet, so their removal would not show.',
  unsealed: 'events are in an export that nobody sealed, so it may have been shortened.',
  retirement_unknown:
    'signatures are by a key that the keyring has replaced. No retirement of it is recorded here, so they may be from after that.',
  voters_unknown:
    "approvals were checked for roles and quorum, but not for who is the agent's owner or requester.",
  standing_not_selected:
    'proposals rest on a standing approval, which only the whole log can show to have been active.',
  standing_terms_unknown:
    'uses of a standing approval were not compared with its targets or with who is involved, since those are not here.',
  roles_changed: 'approvals rest on roles that the configuration changed between the vote and the approval.',
  targets_unknown:
    "starts were not compared with a stop on a target, since their targets or the stop's are not here.",
  plan_unknown:
    'steps were not compared with what their plan showed, since the plan, an earlier step or their details are not here.',
  restored: 'effects were confirmed by an operator after a restore, so their start is not in the log.',
  performed_by_agent:
    'writes were handed to their agents to perform, so the log shows what was granted and reported, and not what was done.',
  resend_unknown:
    'resends began under a stop or too late and then fell silent, so it is not known if they were sent.',
  erasure_unfinished:
    'operations were being erased and still have payloads. If that lasts, run `audit erase` again.',
} as const;

type Gap = keyof typeof GAPS;

/** An operator's signed decision to carry on without a damaged stream, or without rows of unknown streams. */
export interface SetAsideRecord {
  readonly number: number;
  readonly time: string;
  readonly stream?: string;
  readonly successor?: string;
  readonly missingRows?: number;
  readonly reason: string;
}

/** Faults in what a stream holds, unlike a broken promise or a count that does not match. */
const DAMAGE: readonly Fault['code'][] = [
  'unreadable',
  'not_authentic',
  'out_of_place',
  'payload_missing',
  'broken_lifecycle',
];

export interface Report {
  readonly ok: boolean;
  readonly logId: string;
  readonly keysFingerprint: string;
  readonly events: number;
  readonly streams: number;
  readonly checkpoints: number;
  /** Writes that took effect. */
  readonly effects: number;
  readonly erasures: number;
  readonly erasedPayloads: number;
  readonly faultCount: number;
  /** The first hundred. */
  readonly faults: readonly Fault[];
  /** Every one, however many faults there are. */
  readonly damagedStreams: readonly string[];
  readonly setAside: readonly SetAsideRecord[];
  readonly unchecked: readonly { readonly code: Gap; readonly count: number; readonly message: string }[];
}

export const placeOf = ({ number, line, event: { stream, revision } }: Entry): Place => ({
  number,
  line,
  stream,
  revision,
});

/** What a verification has found so far, in bounded memory. */
export class Findings {
  readonly counts = { events: 0, streams: 0, checkpoints: 0, effects: 0, erasures: 0, erasedPayloads: 0 };
  private readonly faults: Fault[] = [];
  private faultCount = 0;
  readonly damagedStreams = new Set<string>();
  readonly setAside: SetAsideRecord[] = [];
  private readonly gaps = new Map<Gap, number>();

  fault(code: Fault['code'], place: Place, message: string): void {
    if (place.stream !== undefined && DAMAGE.includes(code)) this.damagedStreams.add(place.stream);
    if (this.faultCount++ < MAX_LISTED_FAULTS) this.faults.push({ code, ...place, message });
  }

  gap(code: Gap, count = 1): void {
    if (count > 0) this.gaps.set(code, (this.gaps.get(code) ?? 0) + count);
  }

  report(logId: string, keysFingerprint: string): Report {
    const { counts, faults, faultCount, setAside } = this;
    const damage = { damagedStreams: [...this.damagedStreams].sort(), setAside };
    const unchecked = [...this.gaps].map(([code, count]) => ({
      code,
      count,
      message: `${count} ${GAPS[code]}`,
    }));
    return {
      ok: faultCount === 0,
      logId,
      keysFingerprint,
      ...counts,
      faultCount,
      faults,
      ...damage,
      unchecked,
    };
  }
}
