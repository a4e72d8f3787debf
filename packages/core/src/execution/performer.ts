export const PERFORMERS = ['executor', 'person', 'agent'] as const;

/**
 * Who carries an action out. The executor starts it whoever that is. One that a person performs is `unknown` until they
 * record its outcome. One that its agent performs starts only when the agent asks, and ends as the agent reports.
 */
export type Performer = (typeof PERFORMERS)[number];

export function performerOf(action: {
  readonly manual?: boolean;
  readonly performed_by?: Performer;
}): Performer {
  return action.manual ? 'person' : (action.performed_by ?? 'executor');
}

/** What reviewers are told of an action that its agent performs, wherever they review it. */
export const AGENT_PERFORMS = {
  title: 'The agent performs this itself',
  brief: 'Countersign cannot make it run exactly this, and has only its word for the outcome.',
  limits:
    'Countersign decides whether it may start, and lets it start once. But the agent holds the credential, so Countersign cannot make it run exactly what is shown here, and knows the outcome only from its report.',
  remedy:
    'To have both enforced, let Countersign perform the action: whoever configures it gives Countersign the credential, and takes it away from the agent.',
} as const;
