import type { Failure } from './api.ts';
import { all, apiForms, pageState, pathOf, UPDATED } from './dom.ts';
import { allDrafts, forgetDraft, ownDrafts, saveDraft, startDraftStore, type Draft } from './draft-store.ts';
import { entriesOf, fill } from './fields.ts';
import { showError, showFailure } from './form-errors.ts';
import { showNotices, showSignInNotice, type Unsent } from './unsent-notices.ts';

const MAX_SUBJECT_LENGTH = 120;

/** The forms that have been given their draft, or had none. */
const restored = new WeakSet<HTMLFormElement>();

/** The label of the button that last sent each form. */
const lastButtons = new WeakMap<HTMLFormElement, string>();

const buttonOf = (form: HTMLFormElement) =>
  (lastButtons.get(form) ?? form.querySelector('button:not([type])')?.textContent ?? '').trim();

const isInClosedDialog = (form: HTMLFormElement) => form.closest('dialog:not([open])') !== null;

/** A refusal was read beside its form. The person may not know of any other failure, so every page tells of it. */
const isLasting = ({ failure }: Draft) => failure !== undefined && failure.kind !== 'refused';

export function subjectOf(form: HTMLFormElement): string {
  const title = form.closest('dialog, article, main')?.querySelector('h1, h2')?.textContent ?? '';
  return title.length > MAX_SUBJECT_LENGTH ? `${title.slice(0, MAX_SUBJECT_LENGTH)}…` : title;
}

export const lastFailureOf = (form: HTMLFormElement): Failure | undefined =>
  ownDrafts().get(pathOf(form))?.failure;

/** Keeps what is typed in the form, with what came of the last press. */
export function keep(form: HTMLFormElement, failure: Failure | undefined): void {
  const { person } = pageState();
  if (!person) return;
  saveDraft(pathOf(form), {
    person,
    page: location.pathname + location.search,
    subject: subjectOf(form),
    button: buttonOf(form),
    entries: entriesOf(form),
    failure,
    savedAtMs: Date.now(),
  });
}

export function forget(form: HTMLFormElement): void {
  if (pageState().person) forgetDraft(pathOf(form));
}

export function forgetEverything(): void {
  for (const key of allDrafts().keys()) forgetDraft(key);
}

function restore(form: HTMLFormElement, draft: Draft): void {
  if (fill(form, draft.entries)) {
    saveDraft(pathOf(form), draft);
    if (draft.failure) showFailure(form, draft.failure);
    return;
  }
  // The form has other fields now. Under a key of its own the text stays to be read, whatever is typed next.
  forgetDraft(pathOf(form));
  saveDraft(`${pathOf(form)} ${draft.savedAtMs}`, draft);
}

/** A dialog is never filled unasked, since what was chosen long ago would pass for its defaults. */
function reopen(form: HTMLFormElement, draft: Draft): void {
  for (const button of all(HTMLElement, '#open-stop')) button.click();
  restore(form, draft);
  showDrafts();
}

/** Whoever opens the dialog after a press that got no answer must try that very stop again, and not a wider one. */
function onOpening({ target }: Event): void {
  const [form] = (target as Element).id === 'open-stop' ? all(HTMLFormElement, 'dialog form') : [];
  const draft = form && ownDrafts().get(pathOf(form));
  if (!draft || !(draft.failure?.kind === 'unanswered' || draft.failure?.isInDoubt)) return;
  restore(form, draft);
  showDrafts();
}

/** Puts each draft back in its form, or else shows it at the top of the page. */
function showDrafts(): void {
  const forms = new Map(apiForms().map((form) => [pathOf(form), form]));
  const drafts = ownDrafts();
  for (const [key, form] of forms) {
    const draft = drafts.get(key);
    if (draft && !restored.has(form) && !form.closest('dialog')) restore(form, draft);
    restored.add(form);
  }
  const unsent = Array.from(ownDrafts()).flatMap(([key, draft]): Unsent[] => {
    const form = forms.get(key);
    const isHere = draft.page.split('?')[0] === location.pathname;
    if ((form && !isInClosedDialog(form)) || !(isHere || isLasting(draft))) return [];
    const dismiss = () => {
      forgetDraft(key);
      showDrafts();
    };
    return [{ draft, dismiss, reopen: form && (() => reopen(form, draft)) }];
  });
  showNotices(unsent);
}

function formOf({ target }: Event): HTMLFormElement | undefined {
  const form = target instanceof Element && (target.closest('form') ?? target.querySelector('form'));
  return form && form.dataset.api !== undefined ? form : undefined;
}

function onSubmit({ target, submitter }: SubmitEvent): void {
  if (submitter) lastButtons.set(target as HTMLFormElement, submitter.textContent);
}

function onInput(event: Event): void {
  const form = formOf(event);
  const failure = form && lastFailureOf(form);
  if (form) keep(form, failure?.kind === 'refused' ? undefined : failure);
}

/** Closing a dialog discards its text, but not the news that a press in it failed. */
function onDiscard(event: Event): void {
  const form = formOf(event);
  // A dialog is reset as it opens, which is no wish to discard what a notice still shows.
  if (!form || (event.type === 'reset' && isInClosedDialog(form))) return;
  const draft = ownDrafts().get(pathOf(form));
  if (!(draft && isLasting(draft) && form.closest('dialog'))) forget(form);
  showError(form, '');
  showDrafts();
}

export function startDrafts(): void {
  startDraftStore();
  if (!pageState().person) {
    showSignInNotice([...allDrafts().values()]);
    return;
  }
  document.addEventListener('submit', onSubmit, { capture: true });
  document.addEventListener('click', onOpening);
  document.addEventListener('input', onInput);
  document.addEventListener('reset', onDiscard);
  document.addEventListener('close', onDiscard, { capture: true });
  document.addEventListener(UPDATED, showDrafts);
  window.addEventListener('storage', showDrafts);
  showDrafts();
}
