export const QUEUE_PATH = '/inbox';
export const STOPS_PATH = '/inbox/stops';
export const STANDING_PATH = '/inbox/standing';
export const SIGN_IN_PATH = '/inbox/sign-in';

/** How long an edit or an undo waits for policy, so that the next page seldom says `proposed`. */
export const JUDGEMENT_WAIT_SECONDS = 5;

export const reviewPath = (id: string): string => `/inbox/proposals/${encodeURIComponent(id)}`;

export function withQuery(path: string, query: Readonly<Record<string, string | undefined>>): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given).toString()}`;
}
