/** Who carries a write out. The executor starts every write, and records it as open until a person has done theirs. */
type Performer = 'executor' | 'person';

export const performerOf = ({ manual }: { readonly manual?: boolean }): Performer =>
  manual ? 'person' : 'executor';
