/** What one policy rule asks for. */
export interface Requirement {
  readonly rule: string;
  readonly role: string | null;
  readonly quorum: number;
  readonly byRequester: boolean;
  /** Present if only signed votes count. */
  readonly proof?: 'passkey';
  /** The role that is asked as well, if votes are still missing after this long. */
  readonly escalate?: { readonly role: string; readonly afterMs: number };
  /** Present once that escalation is recorded. A verdict never has it. */
  readonly escalatedAtMs?: number;
  /** Present if the rule takes votes from Slack. */
  readonly slack?: true;
  /** Present if a limit asks, because the write would pass this budget. `rule` is then the limit's name. */
  readonly limit?: { readonly max: number; readonly window: string };
  /** Present if a vote may also give a standing approval. */
  readonly standing?: StandingOffer;
}

export interface StandingOffer {
  readonly maxMs: number;
  readonly maxUses?: number;
  /** Present if the rule says what "the same again" means: its words for that. Otherwise it means the same targets. */
  readonly covers?: string;
  /** Covers what the rule matches, asks and offers. */
  readonly ruleHash: string;
}

/** The public part of what a voter gives. */
export interface StandingBounds {
  readonly forMs: number;
  readonly uses?: number;
  readonly termsHash: string;
}

/** The private part. */
export interface StandingTerms {
  readonly targets?: readonly string[];
  readonly when?: string;
}
