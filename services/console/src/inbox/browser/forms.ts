import { callApi, type Answer, type ApiRequest, type Failure } from './api.ts';
import { all, announce, element, pageState } from './dom.ts';
import { forget, keep, lastFailureOf } from './drafts.ts';
import { controlsOf } from './fields.ts';
import { showError, showFailure } from './form-errors.ts';
import { noteOwnAction } from './live.ts';

export { showError };

type Fields = Readonly<Record<string, unknown>>;

/** Fields to add to the bodies of some of the forms, or why none of the forms may be sent. */
export type Preparation =
  { readonly add: ReadonlyMap<HTMLFormElement, Fields> } | { readonly abort: string | Failure } | undefined;

type Preparer = (forms: readonly HTMLFormElement[]) => Preparation | Promise<Preparation>;

/** Resolves to whether something was recorded. */
type Submitter = (form: HTMLFormElement, button: HTMLElement | null) => Promise<boolean>;

export interface FormRequest extends ApiRequest {
  /** The request records nothing, so what was typed is still to be sent afterwards. */
  readonly isCheck?: boolean;
}

const LEFT_UNSENT: Failure = { kind: 'unsent', message: 'You left the page before it was sent.' };
const LEFT_UNANSWERED: Failure = { kind: 'unanswered', message: 'You left the page before the answer came.' };
const HELD_BACK: Failure = {
  kind: 'unsent',
  message: 'It was not sent, since an earlier one got no answer.',
};
const EARLIER_TRY = 'An earlier try got no answer, and may have been recorded.';

const preparers: Preparer[] = [];
const submitters = new Map<string, Submitter>();
const pressed = new Set<HTMLFormElement>();
/** What to tell the person later, should the page go away now. */
const ifLeft = new Map<HTMLFormElement, Failure>();

export const isBusy = (): boolean => pressed.size > 0;

/** `prepare` runs once for each press, with all the forms that the press is about to send. */
export const beforeSending = (prepare: Preparer): void => void preparers.push(prepare);

/** Gives the form with this id its own way of being sent. */
export const onSubmitOf = (formId: string, submit: Submitter): void => void submitters.set(formId, submit);

function bodyOf(form: HTMLFormElement, added: Fields | undefined): object {
  const data = new FormData(form);
  const body: Record<string, unknown> = {};
  for (const control of controlsOf(form)) {
    const group = control.closest('fieldset')?.name;
    const holder = (group ? (body[group] ??= {}) : body) as Record<string, unknown>;
    const value = (data.get(control.name) as string | null)?.trim();
    if (value) holder[control.name] = value;
  }
  return { ...body, ...added };
}

function signInLink(): HTMLElement {
  const query = new URLSearchParams({ next: location.pathname + location.search });
  return element('a', { href: `/inbox/sign-in?${query.toString()}` }, 'Sign in again');
}

function fail(form: HTMLFormElement, cause: Failure, isCheck = false): Answer<never> {
  const earlier = lastFailureOf(form);
  const isInDoubt = cause.kind !== 'unanswered' && (earlier?.kind === 'unanswered' || earlier?.isInDoubt);
  const failure = isInDoubt ? { ...cause, isInDoubt, message: `${cause.message} ${EARLIER_TRY}` } : cause;
  ifLeft.delete(form);
  keep(form, isCheck ? earlier : failure);
  showFailure(form, failure, isCheck);
  if (failure.kind === 'signed-out') form.querySelector(':scope > .error')?.append(' ', signInLink());
  form.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus();
  return { ok: false, failure };
}

async function answerTo<Reply>(form: HTMLFormElement, request: FormRequest): Promise<Answer<Reply>> {
  showError(form, '');
  if (!request.isCheck) ifLeft.set(form, LEFT_UNANSWERED);
  const answer = await callApi<Reply>(request);
  if (!answer.ok) return fail(form, answer.failure, request.isCheck);
  ifLeft.delete(form);
  if (!request.isCheck) forget(form);
  return answer;
}

/** Returns the reply, or tells the person what became of their press. */
export async function send<Reply>(form: HTMLFormElement, request: FormRequest): Promise<Reply | undefined> {
  const answer = await answerTo<Reply>(form, request);
  return answer.ok ? answer.reply : undefined;
}

async function prepareAll(forms: readonly HTMLFormElement[]): Promise<NonNullable<Preparation>> {
  const add = new Map<HTMLFormElement, Fields>();
  for (const prepare of preparers) {
    const prepared = await prepare(forms);
    if (prepared && 'abort' in prepared) return prepared;
    for (const [form, fields] of prepared?.add ?? []) add.set(form, { ...add.get(form), ...fields });
  }
  return { add };
}

/** If a request that prepared the press went unanswered, the press itself was still never sent. */
function failureOfAbort(cause: string | Failure): Failure {
  if (typeof cause === 'string') return { kind: 'refused', message: cause };
  return cause.kind === 'unanswered' ? { ...cause, kind: 'unsent' } : cause;
}

/** Each form is a request of its own, so one that is refused leaves the others standing. */
export async function sendAll(forms: readonly HTMLFormElement[]): Promise<Answer<{ id?: string }>[]> {
  for (const form of forms) ifLeft.set(form, LEFT_UNSENT);
  const prepared = await prepareAll(forms).catch((error: unknown) => {
    reportError(error);
    return { abort: 'This page failed before it could send it. Reload the page, and try again.' };
  });
  if ('abort' in prepared) return forms.map((form) => fail(form, failureOfAbort(prepared.abort)));
  const answers: Answer<{ id?: string }>[] = [];
  for (const form of forms) {
    const { api: path = '', method } = form.dataset;
    // Each of the rest could take as long to fail.
    const isHeldBack = answers.some((answer) => !answer.ok && answer.failure.kind === 'unanswered');
    const body = bodyOf(form, prepared.add.get(form));
    answers.push(isHeldBack ? fail(form, HELD_BACK) : await answerTo(form, { path, method, body }));
  }
  return answers;
}

/** What is typed after the press would not be sent, and would go with the form. */
function refuseTyping(event: Event): void {
  if ([...pressed].some((form) => form.contains(event.target as Node))) event.preventDefault();
}

/**
 * Runs one press at a time for each form, so a vote that hangs never holds up a stop. Live updates pause until every
 * press has finished.
 */
export async function press(forms: readonly HTMLFormElement[], work: () => Promise<boolean>): Promise<void> {
  if (forms.some((form) => pressed.has(form))) return;
  for (const form of forms) {
    pressed.add(form);
    form.setAttribute('data-sending', '');
  }
  noteOwnAction(false);
  let hasActed = false;
  try {
    hasActed = await work();
  } finally {
    for (const form of forms) {
      pressed.delete(form);
      form.removeAttribute('data-sending');
    }
    noteOwnAction(hasActed);
  }
  if (hasActed) announce('Recorded.');
}

async function submitAsJson(form: HTMLFormElement): Promise<boolean> {
  const [answer] = await sendAll([form]);
  if (!answer?.ok) return false;
  const { then } = form.dataset;
  if (then) location.assign(then === 'proposal' ? `/inbox/proposals/${answer.reply.id ?? ''}` : then);
  return true;
}

function onSubmit(event: SubmitEvent): void {
  const form = event.target as HTMLFormElement;
  if (form.dataset.api === undefined) return;
  event.preventDefault();
  const submit = submitters.get(form.getAttribute('id') ?? '') ?? submitAsJson;
  void press([form], () => submit(form, event.submitter));
}

export function startForms(): void {
  // Browsers put back what was in a form by its place on the page, where another proposal or person may be by then.
  for (const form of all(HTMLFormElement, 'form')) form.setAttribute('autocomplete', 'off');
  document.addEventListener('submit', onSubmit);
  document.addEventListener('beforeinput', refuseTyping);
  window.addEventListener('pagehide', () => ifLeft.forEach((failure, form) => keep(form, failure)));
  // A page that the browser kept for Back shows what was true when it was left.
  window.addEventListener(
    'pageshow',
    ({ persisted }) => persisted && pageState().person && location.reload(),
  );
}
