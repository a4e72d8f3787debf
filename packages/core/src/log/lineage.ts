// A tombstoned stream takes no more events. So a stream that is set aside goes on under a new name: `stops`, `stops.1`.

const SUCCESSOR = /^(.+)\.([1-9]\d{0,3})$/;

const PLACES_PER_GENERATION = 2 ** 32;

const partsOf = (stream: string) => (stream.includes('.') ? SUCCESSOR.exec(stream) : null);

/** The name that a stream and all of its successors began with. */
export const lineageOf = (stream: string): string => partsOf(stream)?.[1] ?? stream;

/** 0 for a stream that is no successor. */
export const generationOf = (stream: string): number => Number(partsOf(stream)?.[2] ?? 0);

export const isSuccessorOf = (stream: string, later: string): boolean =>
  lineageOf(later) === lineageOf(stream) && generationOf(later) > generationOf(stream);

export const nextInLineage = (stream: string): string => `${lineageOf(stream)}.${generationOf(stream) + 1}`;

/**
 * A place in a lineage, where later ones are larger. Revisions begin again in a successor, so an approval could not
 * otherwise be compared with the stops that came after it.
 */
export const placeInLineage = ({ stream = '', revision }: { stream?: string; revision: number }): number =>
  generationOf(stream) * PLACES_PER_GENERATION + revision;

export const generationAt = (place: number): number => Math.floor(Math.max(0, place) / PLACES_PER_GENERATION);
