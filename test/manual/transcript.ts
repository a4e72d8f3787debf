/** What differs between two runs: a proposal's or a stream's id, a stop's id, a digest, a fingerprint and a time. */
const VARYING =
  /\b(?:[\da-f]{24}|stop_[\da-f]{12}|v1:[\da-f]{64}|[\da-f]{32})\b|\d{4}-\d\d-\d\dT[\d:.]{12}Z/g;
const ANSWERED_QUESTION = /(?<=\[y\/N\] )(\w+)\n/;

/** Splits a `console` block into commands, each with what the reader types into it and the output that is shown. */
export const stepsOf = (block) =>
  block
    .split(/^\$ /m)
    .slice(1)
    .map((step) => {
      const [, command, shown] = /^((?:.*\\\n)*.*)\n([^]*)$/.exec(step);
      // The terminal echoes an answer, so it is no part of the program's output.
      return {
        command,
        typed: ANSWERED_QUESTION.exec(shown)?.[1],
        shown: shown.replace(ANSWERED_QUESTION, ''),
      };
    });

const escaped = (text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** `…` alone on a line stands for any number of lines, and within a line for a part of it. */
const withElisions = (pattern) => pattern.replace(/^…\n/gm, '(?:.*\\n)*?').replaceAll('…', '.*?');

/**
 * Compares a page's output with a run's. Once an id on the page has been matched with a real one, it stands for
 * that one in every later command and output.
 */
export function transcriptReader() {
  const realValues = new Map();
  return {
    withRealIds: (command) => command.replace(VARYING, (shown) => realValues.get(shown) ?? shown),

    matches(shown, output) {
      const values = shown.match(VARYING) ?? [];
      const patternOf = (value) =>
        `(${realValues.has(value) ? escaped(realValues.get(value)) : VARYING.source})`;
      const pattern = shown
        .split(VARYING)
        .map((text, index) => (index === 0 ? '' : patternOf(values[index - 1])) + escaped(text))
        .join('');
      const found = new RegExp(`^${withElisions(pattern)}$`).exec(output.replace(/[^\n]$/, '$&\n'));
      if (found) for (const [index, value] of values.entries()) realValues.set(value, found[index + 1]);
      return found !== null;
    },
  };
}
