import { marked } from 'marked';
import { expect, test } from 'vitest';
import { writeUp } from '../../packages/cli/src/incident/report.ts';

function incidentWith(text) {
  const effect = {
    ...{ proposalId: 'a-1', status: 'unknown', startedAt: 'then', agent: 'bot', action: 'refund' },
    ...{ targets: [text], reference: text, summary: text, instructions: text, owner: 'oncall' },
    ...{ approvedBy: [text], allowedBy: [], resolvedBy: text },
    ...{ erased: false, undo: 'none', undoId: null, undoes: null },
  };
  return {
    ...{ id: 'incident_1', by: 'oncall', openedAt: 'now', reason: text, agent: 'bot', action: null },
    ...{ since: null, until: null, stopId: null, effects: [effect], omitted: 0, untrusted: [], owners: [] },
  };
}

const tagsOf = (text) => marked.parse(writeUp(incidentWith(text))).match(/<[^>]+>/g);

test.each([
  '[click](https://example.com) ![](https://example.com/a.png) https://example.com a@example.com',
  '<b>bold</b> <!-- hidden --> &lt; **bold**',
  'a | b \\| c \\\\| d \\',
  '` *out* `` *out* ```',
  'one\n```\n# Heading\n\n| a |\r<b>',
  '`',
  ' ',
])('%j stays text: the rendered report has the elements that it has for a plain word', (text) => {
  expect(tagsOf(text)).toEqual(tagsOf('word'));
});

test('a reference can be copied from the rendered table as it is', () => {
  expect(marked.parse(writeUp(incidentWith('auth|re_1`2')))).toContain('<td><code>auth|re_1`2</code></td>');
});
