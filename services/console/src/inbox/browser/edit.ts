import { all } from './dom.ts';
import { onSubmitOf, send, showError } from './forms.ts';

/** The edit that the page's preview is of. Only this is ever sent to be recorded. */
let previewed: { readonly args: unknown; readonly fingerprint: string; readonly typed: string } | undefined;

const previewArea = () => document.getElementById('edit-preview');

function dropPreview(): void {
  previewed = undefined;
  previewArea()?.replaceChildren();
}

/** The controls that no longer hold what the server put in them, as JSON. */
function touchedIn(form: HTMLFormElement): string {
  const texts = [...all(HTMLInputElement, 'input', form), ...all(HTMLTextAreaElement, 'textarea', form)];
  const touched = [
    ...texts.filter(({ value, defaultValue }) => value !== defaultValue),
    ...all(HTMLSelectElement, 'select', form).filter((select) => !select.selectedOptions[0]?.defaultSelected),
  ];
  return JSON.stringify({ typed: Object.fromEntries(touched.map(({ name, value }) => [name, value])) });
}

async function check(form: HTMLFormElement): Promise<void> {
  dropPreview();
  const ask = <Reply>(path: string, body: string | object) =>
    send<Reply>(form, { path, body, isCheck: true });
  const inboxPath = `/inbox/proposals/${previewArea()?.dataset.proposal ?? ''}/edit`;
  const typed = touchedIn(form);
  const edit = await ask<{ args: unknown }>(`${inboxPath}/arguments`, typed);
  const preview =
    edit && (await ask<{ fingerprint: string }>(form.dataset.api ?? '', { ...edit, dryRun: true }));
  const shown = preview && (await ask<{ html: string }>(`${inboxPath}/preview`, preview));
  const area = previewArea();
  if (!shown || !area) return;
  if (touchedIn(form) !== typed) {
    showError(form, 'The edit changed while it was checked. Check it again.');
    return;
  }
  previewed = { args: edit.args, fingerprint: preview.fingerprint, typed };
  area.innerHTML = shown.html;
  area.focus();
}

async function replace(form: HTMLFormElement): Promise<boolean> {
  if (previewed?.typed !== touchedIn(form)) return check(form).then(() => false);
  const { args, fingerprint } = previewed;
  const edited = await send<{ id: string }>(form, {
    path: form.dataset.api ?? '',
    body: { args, fingerprint },
  });
  if (edited) location.assign(`/inbox/proposals/${edited.id}`);
  else {
    dropPreview();
    document.getElementById('check-edit')?.focus();
  }
  return edited !== undefined;
}

function showEditor(isShown: boolean): void {
  for (const editor of all(HTMLElement, '#editor')) editor.hidden = !isShown;
}

function onClick({ target }: Event): void {
  if ((target as Element).id !== 'open-edit') return;
  showEditor(true);
  document.querySelector<HTMLElement>('#edit-form :is([name^="value:"], [name="others"])')?.focus();
}

/** Text that was kept comes back with this event too, and the form must then be seen. */
function onInput({ target, isTrusted }: Event): void {
  if (!(target instanceof Element) || !target.closest('#edit-form')) return;
  showEditor(true);
  dropPreview();
  const presence = target.closest('.edit-field')?.querySelector<HTMLSelectElement>('[data-presence]');
  if (!isTrusted || !presence || presence === target) return;
  presence.value = 'given';
  presence.dispatchEvent(new Event('input', { bubbles: true }));
}

function onReset({ target }: Event): void {
  if ((target as Element).getAttribute('id') !== 'edit-form') return;
  dropPreview();
  showEditor(false);
  document.getElementById('open-edit')?.focus();
}

export function startEditing(): void {
  onSubmitOf('edit-form', (form, button) =>
    button?.id === 'confirm-edit' ? replace(form) : check(form).then(() => false),
  );
  document.addEventListener('click', onClick);
  document.addEventListener('input', onInput);
  document.addEventListener('reset', onReset);
}
