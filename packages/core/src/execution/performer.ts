/**
 * Who carries a write out. The executor starts every write. One that a person performs is `unknown` until they record
 * its outcome.
 */
type Performer = 'executor' | 'person';

export const performerOf = ({ manual }: { readonly manual?: boolean }): Performer =>
  manual ? 'person' : 'executor';
