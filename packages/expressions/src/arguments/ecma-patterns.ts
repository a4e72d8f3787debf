// A schema's patterns mean what they do in JavaScript, where `.` and `\s` differ from RE2's.

const SPACE = String.raw`\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff`;
const NOT_SPACE = String.raw`\x00-\x08\x0e-\x1f!-\x9f\u00a1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\u{10ffff}`;
const NOT_LINE_END = String.raw`[^\n\r\u2028\u2029]`;

const SETS: Readonly<Record<string, string>> = { '\\s': SPACE, '\\S': NOT_SPACE };

/** Writes out the sets that the two dialects disagree on. */
export function spellOutSets(pattern: string): string {
  // With RE2's flag `s`, the author has said what a dot means.
  const dot = /\(\?[a-zU]*s[a-zU]*[:)]/.test(pattern) ? '.' : NOT_LINE_END;
  return pattern.replace(/\\[^]|\[(?:\[:\^?\w+:\]|\\[^]|[^\]\\])*\]|\./g, (token) => {
    if (token === '.') return dot;
    if (token.startsWith('[')) return token.replace(/\\[^]/g, (escape) => SETS[escape] ?? escape);
    return token in SETS ? `[${SETS[token]}]` : token;
  });
}
