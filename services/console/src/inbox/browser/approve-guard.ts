import { all, apiForms, decisionOf, element, linkButton, UPDATED } from './dom.ts';
import { isTypedIn, unfold } from './fields.ts';
import { beforeSending } from './forms.ts';

const isApproval = (form: HTMLFormElement) => decisionOf(form)?.verb === 'approve';
const nameOf = (form: HTMLFormElement) => (decisionOf(form)?.verb === 'reject' ? 'rejection' : 'edit');
const reasonFor = (typed: HTMLFormElement) => `Approve is off while your ${nameOf(typed)} is typed.`;

/** A rejection or an edit that is typed for a proposal which one of these forms would approve as it stands. */
function findTyped(forms: readonly HTMLFormElement[]): HTMLFormElement | undefined {
  const ids = new Set(forms.filter(isApproval).map((form) => decisionOf(form)?.id));
  return apiForms().find((form) => ids.has(decisionOf(form)?.id) && !isApproval(form) && isTypedIn(form));
}

const notes = new Map<HTMLButtonElement, { readonly typed: HTMLFormElement; readonly note: HTMLElement }>();

function noteOn(typed: HTMLFormElement): HTMLElement {
  const reveal = () => {
    unfold(typed);
    typed.querySelector<HTMLElement>('textarea, select, input:not([type="hidden"])')?.focus();
  };
  const links = [linkButton('Show it', reveal), linkButton('Discard it', () => typed.reset())];
  return element('p', { className: 'approve-off links', role: 'status' }, reasonFor(typed), ...links);
}

function guard(button: HTMLButtonElement, forms: readonly HTMLFormElement[]): void {
  const [typed, shown] = [findTyped(forms), notes.get(button)];
  if (typed === shown?.typed) return;
  shown?.note.remove();
  notes.delete(button);
  button.disabled = typed !== undefined;
  if (!typed) return;
  const note = noteOn(typed);
  notes.set(button, { typed, note });
  button.after(note);
}

function guardAll(): void {
  for (const button of all(HTMLButtonElement, 'form #approve'))
    guard(button, button.form ? [button.form] : []);
  for (const button of all(HTMLButtonElement, '#approve-all')) guard(button, apiForms());
}

/** Approve votes for the proposal as it stands, which is not what someone means who has typed a change to it. */
export function startApproveGuard(): void {
  document.addEventListener('input', guardAll);
  document.addEventListener(UPDATED, guardAll);
  // The fields are emptied only after this event.
  document.addEventListener('reset', () => setTimeout(guardAll));
  beforeSending((forms) => {
    const typed = findTyped(forms);
    return typed && { abort: reasonFor(typed) };
  });
}
