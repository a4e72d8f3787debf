import { browserSupportsWebAuthn, startAuthentication, startRegistration } from '@simplewebauthn/browser';
import type {
  PublicKeyCredentialCreationOptionsJSON as EnrolOptions,
  PublicKeyCredentialRequestOptionsJSON as SignOptions,
} from '@simplewebauthn/browser';
import { callApi, type Failure } from './api.ts';
import { beforeSending, type Preparation } from './forms.ts';
import { standingIn } from './standing.ts';

/** Its message is for the person. */
class NotDone extends Error {
  constructor(
    message: string,
    readonly failure?: Failure,
  ) {
    super(message);
  }
}

async function ask<Reply>(path: string, body: object): Promise<Reply> {
  if (!browserSupportsWebAuthn()) throw new NotDone('This browser cannot use passkeys at this address.');
  const answer = await callApi<Reply>({ path, body });
  if (!answer.ok) throw new NotDone(answer.failure.message, answer.failure);
  return answer.reply;
}

async function signWith(optionsJSON: SignOptions) {
  const { id: credentialId, response } = await startAuthentication({ optionsJSON });
  const { authenticatorData, clientDataJSON, signature } = response;
  return { credentialId, authenticatorData, clientDataJSON, signature };
}

async function enrol(path: string): Promise<object> {
  const secret = location.hash.slice(1);
  const optionsJSON = await ask<EnrolOptions>(`${path}/options`, { secret });
  const { id: credentialId, response } = await startRegistration({ optionsJSON });
  const { attestationObject, clientDataJSON } = response;
  return { secret, attestation: { credentialId, attestationObject, clientDataJSON } };
}

async function signIn(path: string): Promise<object> {
  const { origin } = location;
  const asked = await ask<{ challenge: string; options: SignOptions }>(`${path}/options`, { origin });
  return { challenge: asked.challenge, assertion: await signWith(asked.options) };
}

const digestToSignIn = (form: HTMLFormElement) =>
  form.querySelector<HTMLInputElement>('[data-sign]')?.value ?? [];

/** One signature covers a whole batch, so the person is asked once. */
async function signVotes(forms: readonly HTMLFormElement[]): Promise<object> {
  const digests = forms.flatMap(digestToSignIn);
  const standing = standingIn(forms);
  if (standing)
    digests.push((await ask<{ digest: string }>('/inbox/passkeys/standing-digest', standing)).digest);
  const options = await ask<SignOptions>('/inbox/passkeys/vote-options', {
    origin: location.origin,
    digests,
  });
  return { proof: { digests, ...(await signWith(options)) } };
}

function explain(error: unknown): string | Failure {
  if (error instanceof NotDone) return error.failure ?? error.message;
  if (error instanceof Error && error.name === 'InvalidStateError')
    return 'This device holds a passkey of yours already. Sign in with that one.';
  // Browsers do not say whether the person cancelled, failed their check or has no such passkey.
  return 'Your device gave no passkey. It must hold one, and check your fingerprint, face or PIN. Try again.';
}

async function prepare(forms: readonly HTMLFormElement[]): Promise<Preparation> {
  const addTo = (some: readonly HTMLFormElement[], fields: object) => ({
    add: new Map(some.map((form) => [form, { ...fields }])),
  });
  const path = forms[0]?.dataset.api ?? '';
  const id = forms[0]?.getAttribute('id');
  if (id === 'enrol-passkey') return addTo(forms, await enrol(path));
  if (id === 'passkey-sign-in') return addTo(forms, await signIn(path));
  const signed = forms.filter((form) => form.querySelector('[data-sign]'));
  return signed.length > 0 ? addTo(signed, await signVotes(signed)) : undefined;
}

export function startPasskeys(): void {
  beforeSending((forms) => prepare(forms).catch((error: unknown) => ({ abort: explain(error) })));
}
