import { callApi, type ApiRequest } from './api.ts';
import { all, announce } from './dom.ts';
import { noteOwnAction } from './live.ts';

type Fields = Readonly<Record<string, unknown>>;

/** Fields to add to the bodies of some of the forms, or why none of the forms may be sent. */
export type Preparation =
  { readonly add: ReadonlyMap<HTMLFormElement, Fields> } | { readonly abort: string } | undefined;

type Preparer = (forms: readonly HTMLFormElement[]) => Preparation | Promise<Preparation>;

/** Resolves to whether something was recorded. */
type Submitter = (form: HTMLFormElement, button: HTMLElement | null) => Promise<boolean>;

const preparers: Preparer[] = [];
const submitters = new Map<string, Submitter>();

let isSending = false;
export const isBusy = (): boolean => isSending;

/** `prepare` runs once for each press, with all the forms that the press is about to send. */
export const beforeSending = (prepare: Preparer): void => void preparers.push(prepare);

/** Gives the form with this id its own way of being sent. */
export const onSubmitOf = (formId: string, submit: Submitter): void => void submitters.set(formId, submit);

export function showError(form: HTMLFormElement, text: string): void {
  form.querySelector('.error')?.replaceChildren(text);
}

function bodyOf(form: HTMLFormElement, added: Fields): string | object {
  const given = (name: string) => new FormData(form).get(name) as string | null;
  const [json] = all(HTMLTextAreaElement, '[data-json]', form);
  if (json) return `{"${json.name}":${json.value}}`;
  const body: Record<string, unknown> = {};
  for (const field of all(HTMLElement, 'input, textarea, select', form)) {
    const name = field.getAttribute('name') ?? '';
    const group = field.closest('fieldset')?.name;
    const holder = (group ? (body[group] ??= {}) : body) as Record<string, unknown>;
    if (given(name)?.trim()) holder[name] = given(name)?.trim();
  }
  return { ...body, ...added };
}

export interface FormRequest extends ApiRequest {
  /** The request records nothing, so what was typed is still to be sent afterwards. */
  readonly isCheck?: boolean;
}

/** Returns the reply, or tells the person what became of their press. */
export async function send<Reply>(form: HTMLFormElement, request: FormRequest): Promise<Reply | undefined> {
  showError(form, '');
  const answer = await callApi<Reply>(request);
  if (answer.ok) return answer.reply;
  const { kind, message } = answer.failure;
  const verdict =
    kind === 'unanswered' ? 'This may or may not have been recorded.' : 'This was not recorded.';
  showError(form, request.isCheck ? message : `${verdict} ${message}`);
  return undefined;
}

/** Each form is a request of its own, so one that is refused leaves the others standing. */
async function sendAll(forms: readonly HTMLFormElement[]): Promise<({ id?: string } | undefined)[]> {
  const added = new Map<HTMLFormElement, Fields>();
  for (const prepare of preparers) {
    const prepared = (await prepare(forms)) ?? { add: [] };
    if ('abort' in prepared) return forms.map((form) => void showError(form, prepared.abort));
    for (const [form, fields] of prepared.add) added.set(form, { ...added.get(form), ...fields });
  }
  const replies = [];
  for (const form of forms) {
    const { api: path = '', method } = form.dataset;
    replies.push(
      await send<{ id?: string }>(form, { path, method, body: bodyOf(form, added.get(form) ?? {}) }),
    );
  }
  return replies;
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

async function submitAsJson(form: HTMLFormElement): Promise<boolean> {
  const [reply] = await sendAll([form]);
  const { then } = form.dataset;
  if (reply && then) location.assign(then === 'proposal' ? `/inbox/proposals/${reply.id ?? ''}` : then);
  return reply !== undefined;
}

export function onSubmit(event: SubmitEvent): void {
  const form = event.target as HTMLFormElement;
  if (form.dataset.api === undefined) return;
  event.preventDefault();
  const submit = submitters.get(form.getAttribute('id') ?? '') ?? submitAsJson;
  void act(() => submit(form, event.submitter));
}

export const approveAll = (): Promise<void> =>
  act(async () => (await sendAll(all(HTMLFormElement, '.batch-item form'))).every(Boolean));
