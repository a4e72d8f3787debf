import { all } from './dom.ts';
import { onSubmitOf, send, showError } from './forms.ts';
import { previewIn, type Scope } from './stop-preview.ts';

const KEY_ITEM = 'stop-key';

/**
 * The key lasts until a stop is answered, through reloads, other tabs and signing in. So however the operator comes to try again,
 * the server can tell that it is the same stop.
 */
function unansweredKey(): string {
  const key = localStorage.getItem(KEY_ITEM) ?? crypto.getRandomValues(new Uint32Array(4)).join('-');
  localStorage.setItem(KEY_ITEM, key);
  return key;
}

function fieldsOf(form: HTMLFormElement): { readonly scope: Scope; readonly reason: string | undefined } {
  const given: Record<string, string> = {};
  new FormData(form).forEach((value, name) => {
    if (typeof value === 'string' && value.trim()) given[name] = value.trim();
  });
  const { reason, ...scope } = given;
  return { scope, reason };
}

async function stop(dialog: HTMLDialogElement, form: HTMLFormElement): Promise<boolean> {
  const body = { key: unansweredKey(), ...fieldsOf(form) };
  const reply = await send<{ id: string; replayed?: true }>(form, { path: '/v1/stops', body });
  if (!reply) {
    // The dialog may have been closed meanwhile, and it holds the only word that the stop failed.
    if (!dialog.open) dialog.showModal();
    return false;
  }
  localStorage.removeItem(KEY_ITEM);
  dialog.close();
  location.assign(`/inbox/stops?stop=${reply.id}${reply.replayed ? '&replayed=true' : ''}`);
  return true;
}

export function startStopDialog(): void {
  const [dialog] = all(HTMLDialogElement, '#stop-dialog');
  const [form] = all(HTMLFormElement, '#stop-dialog form');
  const [region] = all(HTMLElement, '#stop-preview');
  if (!dialog || !form || !region) return;
  const showPreview = previewIn(region, () => (dialog.open ? fieldsOf(form).scope : undefined));
  let isStopping = false;

  document.addEventListener('click', ({ target }) => {
    const { id } = target as Element;
    if (id === 'close-stop') dialog.close();
    if (id !== 'open-stop') return;
    if (!isStopping) form.reset();
    showError(form, '');
    dialog.showModal();
    showPreview();
  });
  form.addEventListener('input', ({ target }) => {
    if ((target as Element).closest('fieldset')) showPreview();
  });
  onSubmitOf('stop', async () => {
    isStopping = true;
    return stop(dialog, form).finally(() => (isStopping = false));
  });
}
