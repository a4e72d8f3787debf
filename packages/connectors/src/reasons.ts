const ADDRESS = new RegExp(
  [
    /(?<=:\/\/)[^\s/"'<>]+/,
    /(?<=\b(?:ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ETIMEDOUT|EHOSTUNREACH) )[^\s"',]*[.:][^\s"',]+/,
    /\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b/,
    /\[[\da-f]{0,4}(?::[\da-f]{0,4}){2,7}\](?::\d+)?/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

/** Removes hosts and IP addresses from an unexpected error's message before the agent reads it. */
export const withoutAddresses = (words: string): string => words.replace(ADDRESS, '[address]');
