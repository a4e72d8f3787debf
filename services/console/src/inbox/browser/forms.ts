import { all, announce, pageState } from './dom.ts';
import { noteOwnAction } from './live.ts';

const REPLY_TIMEOUT_MS = 60_000;

let isSending = false;
export const isBusy = (): boolean => isSending;

/** JSON that was typed is sent as typed, so that the server sees a repeated key or a number too large to hold. */
function bodyOf(form: HTMLFormElement): string {
  const given = (name: string) => new FormData(form).get(name) as string | null;
  const [json] = all(HTMLTextAreaElement, '[data-json]', form);
  if (json) {
    JSON.parse(json.value);
    return `{"${json.name}":${json.value}}`;
  }
  const body: Record<string, unknown> = {};
  for (const field of all(HTMLElement, 'input, textarea, select', form)) {
    const name = field.getAttribute('name') ?? '';
    const group = field.closest('fieldset')?.name;
    const holder = (group ? (body[group] ??= {}) : body) as Record<string, unknown>;
    if (given(name)?.trim()) holder[name] = given(name)?.trim();
  }
  return JSON.stringify(body);
}

/** Returns the reply, or shows the refusal in the form. */
async function send(form: HTMLFormElement): Promise<{ id?: string } | undefined> {
  const { api = '', method } = form.dataset;
  const show = (text: string) => form.querySelector('.error')?.replaceChildren(text);
  show('');
  try {
    const response = await fetch(api, {
      method,
      body: bodyOf(form),
      headers: { 'content-type': 'application/json', 'x-csrf-token': pageState().csrf ?? '' },
      signal: AbortSignal.timeout(REPLY_TIMEOUT_MS),
    });
    const reply = (await response.json().catch(() => ({}))) as { id?: string; detail?: string };
    if (response.ok) return reply;
    show(
      response.status === 401 && pageState().csrf
        ? 'Your session has ended. Reload the page to sign in.'
        : (reply.detail ?? `Countersign answered ${response.status}.`),
    );
  } catch (error) {
    show(
      error instanceof SyntaxError
        ? `That is not JSON: ${error.message}`
        : 'No answer came, so this may or may not have been recorded. Try again.',
    );
  }
  return undefined;
}

/** Runs one action at a time. Live updates pause until it has finished. */
async function act(work: () => Promise<boolean>): Promise<void> {
  if (isSending) return;
  isSending = true;
  noteOwnAction(false);
  document.body.setAttribute('aria-busy', 'true');
  const hasActed = await work();
  document.body.removeAttribute('aria-busy');
  isSending = false;
  noteOwnAction(hasActed);
  if (hasActed) announce('Recorded.');
}

export function onSubmit(event: SubmitEvent): void {
  const form = event.target as HTMLFormElement;
  if (form.dataset.api === undefined) return;
  event.preventDefault();
  void act(async () => {
    const reply = await send(form);
    const { then } = form.dataset;
    if (reply && then) location.assign(then === 'proposal' ? `/inbox/proposals/${reply.id ?? ''}` : then);
    return reply !== undefined;
  });
}

/** Each vote is a request of its own, so one that is refused leaves the others standing. */
export const approveAll = (): Promise<void> =>
  act(async () => {
    const replies = [];
    for (const form of all(HTMLFormElement, '.batch-item form')) replies.push(await send(form));
    return replies.every(Boolean);
  });
