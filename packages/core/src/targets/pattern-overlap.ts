/** `folders` is `**` with the slash after it, which may also match nothing at all. */
type Token = { readonly character: string } | 'name' | 'path' | 'folders';

function tokensOf(pattern: string): Token[] {
  return (pattern.match(/(?<=^|\/)\*\*\/|\*+|[^*]/gu) ?? []).flatMap((text): Token[] => {
    if (text === '**/') return ['folders', 'path', { character: '/' }];
    if (text.startsWith('*')) return [text === '*' ? 'name' : 'path'];
    return [{ character: text }];
  });
}

/** Where a pattern can go from a token without using up a character. */
function skipsFrom(token: Token | undefined, place: number): number[] {
  if (token === 'folders') return [place + 1, place + 3];
  return token === 'name' || token === 'path' ? [place + 1] : [];
}

function placeAfter(token: Token | undefined, place: number, character: string): number | undefined {
  if (typeof token === 'object') return token.character === character ? place + 1 : undefined;
  return token === 'path' || (token === 'name' && character !== '/') ? place : undefined;
}

/**
 * Whether some name matches all of the patterns. It steps through them side by side, and visits each combination of
 * positions once.
 */
export function patternsOverlap(patterns: readonly string[]): boolean {
  const lists = patterns.map(tokensOf);
  const start = lists.map(() => 0);
  const reached = new Map([[start.join(), start]]);
  for (const places of reached.values()) {
    const tokens = places.map((place, index) => lists[index]?.[place]);
    if (tokens.every((token) => token === undefined)) return true;
    const moves = places.flatMap((place, index) =>
      skipsFrom(tokens[index], place).map((next) => places.with(index, next)),
    );
    // If every pattern is at a wildcard, no character would advance any of them, so only a literal character is
    // tried.
    const spelt = tokens.find((token) => typeof token === 'object');
    const after = places.map((place, index) => spelt && placeAfter(tokens[index], place, spelt.character));
    if (after.every((place) => place !== undefined)) moves.push(after);
    for (const move of moves) reached.set(move.join(), move);
  }
  return false;
}
