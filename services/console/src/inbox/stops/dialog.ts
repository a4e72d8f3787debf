import type { Writer } from '@countersign/core';
import { writersOf } from '@countersign/rules';
import { markup, type Content } from '../markup.ts';
import type { Visit } from '../page.ts';
import { apiForm, reasonField, select } from '../parts/forms.ts';
import { code } from '../parts/text.ts';

/** A name and a pattern in the form of this configuration's own targets. */
function exampleTargets(writers: readonly Writer[]): Content {
  const patterns = [
    ...writers.flatMap(({ targets }) => targets),
    ...writers.flatMap(({ allowedTargets }) => allowedTargets),
  ];
  const pattern =
    patterns.find((one) => /^[^*]+\*/.test(one)) ?? patterns.find((one) => !one.includes('*')) ?? 'folder/**';
  if (!pattern.includes('*'))
    return markup`A target is a name, such as ${code(pattern)}, or a pattern with ${code('*')}.`;
  return markup`A target is a name, such as ${code(pattern.replace(/\*+/g, '123'))}, or a pattern, such as ${code(pattern)}.`;
}

/** The script in browser/stop-dialog.ts opens it, fills in the preview and sends it. */
export function stopDialog({ configuration }: Pick<Visit, 'configuration'>): Content {
  const writers = writersOf(configuration);
  const choices = (field: 'agent' | 'action' | 'connection') => [
    ...new Set(writers.flatMap((writer) => writer[field] ?? [])),
  ];
  const fields = markup`<p>No write that this covers will start, even one that is approved. Reads and proposals go on.
      To stop everything, leave each field at “Any”.</p>
    <fieldset name="scope" aria-label="What to stop">
      ${select('agent', 'Agent', choices('agent'))}
      ${select('action', 'Action', choices('action'))}
      ${select('connection', 'Connection', choices('connection'))}
      <label>Task (a handoff’s id) <input name="task" placeholder="Any" autocapitalize="none" spellcheck="false"></label>
      <label class="stop-target">Target <input name="target" placeholder="Any" aria-describedby="stop-target-example" autocapitalize="none" spellcheck="false"></label>
    </fieldset>
    <p id="stop-target-example" class="quiet">${exampleTargets(writers)}</p>
    <div id="stop-preview" role="status" aria-label="What this would cover" tabindex="0"></div>
    ${reasonField('stop-reason', 'Why are you stopping?')}
    <div class="buttons"><button type="button" id="close-stop">Cancel</button><button class="danger">Stop now</button></div>`;
  return markup`<dialog id="stop-dialog" aria-labelledby="stop-title"><h2 id="stop-title">Stop writes</h2>
    ${apiForm({ id: 'stop', path: '/v1/stops' }, fields)}</dialog>`;
}
