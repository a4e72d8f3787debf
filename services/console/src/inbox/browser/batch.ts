import type { Failure } from './api.ts';
import { all, apiForms, decisionOf, element, quoted, UPDATED } from './dom.ts';
import { forget, subjectOf } from './drafts.ts';
import { verdictOn } from './form-errors.ts';
import { press, sendAll } from './forms.ts';
import { refresh } from './live.ts';
import { untick } from './selection.ts';

const items = () => all(HTMLElement, '.batch-item');
const votes = () => apiForms().filter((form) => decisionOf(form)?.verb === 'approve');
const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** The bar counts what is on the page, which is what a press sends. */
function showBar(): void {
  const counts = new Map<string, number>();
  for (const { dataset } of all(HTMLElement, '.batch-item [data-standing]'))
    counts.set(dataset.standing ?? '', (counts.get(dataset.standing ?? '') ?? 0) + 1);
  const tally = Array.from(counts, ([standing, count]) => `${count} ${standing}`).join(', ');
  document.getElementById('batch-tally')?.replaceChildren(tally);
  const { length } = votes();
  const mustSign = votes().some((form) => form.querySelector('[data-sign]'));
  for (const button of all(HTMLButtonElement, '#approve-all')) {
    button.textContent = `Approve ${counted(length, 'proposal')}${mustSign ? ' with passkey' : ''}`;
    button.hidden = length === 0;
  }
  for (const done of all(HTMLElement, '#batch-done')) done.hidden = length > 0;
}

function reasonFor(form: HTMLFormElement, failure: Failure): HTMLElement {
  const link = element('a', { href: `#${form.closest('article')?.id ?? ''}` }, quoted(subjectOf(form)));
  return element('li', {}, link, `: your vote ${verdictOn(failure)}. ${failure.message}`);
}

function showResult(sentCount: number, reasons: readonly HTMLElement[], isInDoubt: boolean): void {
  const [result] = all(HTMLElement, '#batch-result');
  const headline = `Recorded ${isInDoubt ? 'at least ' : ''}${sentCount - reasons.length} of ${counted(sentCount, 'vote')}.`;
  result?.replaceChildren(
    element(
      'div',
      { className: `notice ${reasons.length > 0 ? 'bad' : 'good'}` },
      element('strong', {}, headline),
      reasons.length > 0 && element('ul', { className: 'plain' }, ...reasons),
    ),
  );
  result?.focus();
}

async function approveAll(): Promise<void> {
  const forms = votes();
  await press(forms, async () => {
    // An item that was dropped or rejected now would still get its vote.
    for (const item of items()) item.inert = true;
    const answers = await sendAll(forms);
    for (const item of items()) item.inert = false;
    const reasons = forms.flatMap((form, index) => {
      const answer = answers[index];
      if (!answer || answer.ok) return [];
      // The result tells of it, so it needs no notice of its own.
      if (answer.failure.kind === 'refused') forget(form);
      return reasonFor(form, answer.failure);
    });
    const isInDoubt = answers.some((answer) => !answer.ok && answer.failure.kind === 'unanswered');
    showResult(forms.length, reasons, isInDoubt);
    return reasons.length === 0;
  });
}

/** The address loses the id too, so that neither a live update nor Back brings the item again. */
function drop(button: HTMLElement, id: string): void {
  const item = button.closest('article');
  const neighbour =
    items().find((_, index, list) => list[index - 1] === item) ?? document.getElementById('main');
  const address = new URL(location.href);
  address.searchParams.delete('id', id);
  history.replaceState(null, '', address);
  untick([id]);
  item?.remove();
  neighbour?.focus({ preventScroll: true });
  document.dispatchEvent(new Event(UPDATED));
  refresh();
}

export function startBatch(): void {
  if (!document.getElementById('approve-all')) return;
  document.addEventListener('click', ({ target, detail }) => {
    if (!(target instanceof HTMLElement)) return;
    if (target.id === 'approve-all') void approveAll();
    // The second half of a double click would land on the next item's button.
    if (target.dataset.drop && detail < 2) drop(target, target.dataset.drop);
  });
  document.addEventListener(UPDATED, showBar);
  showBar();
}
