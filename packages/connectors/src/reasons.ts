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

/** For the words of an error that nobody foresaw, which the agent reads. They often name the hosts behind a target. */
export const withoutAddresses = (words: string): string => words.replace(ADDRESS, '[address]');
