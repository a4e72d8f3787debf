import {
  enrolPasskey,
  INCOMPLETE_ENROLMENT_LINK,
  openInvitation,
  PASSKEYS,
  refuseClosedInvitation,
  TOKENS,
  usablePasskeys,
} from '@countersign/core';
import type { EnrolmentLink } from '@countersign/core';
import { parseInput, sendProblem } from '@countersign/http';
import { attestationSchema, optionsToEnrol, readNewCredential } from '@countersign/identity';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import * as z from 'zod';
import type { ConsoleContext } from '../../context.ts';
import { barePage } from '../layout.ts';
import { markup, type Content } from '../markup.ts';
import { apiForm } from '../parts/forms.ts';
import { visible } from '../parts/text.ts';
import { QUEUE_PATH, SIGN_IN_PATH } from '../paths.ts';
import { sendFailure, sendHtml } from '../replies.ts';
import { startPasskeySession } from './sign-in.ts';

const ENROL_PATH = '/inbox/passkeys/enrol/:id';

const linkSchema = z.strictObject({ secret: z.string().max(200).default('') });
const enrolmentSchema = linkSchema.extend({ attestation: attestationSchema });

const idIn = ({ params }: FastifyRequest) => (params as { id: string }).id;

/** Like a sign-in link, these routes need no CSRF token: the link's secret is their authority. */
export function mountEnrolment(app: FastifyInstance, context: ConsoleContext): void {
  const { reader, journal, world, logId } = context;

  async function follow(link: EnrolmentLink) {
    const [passkeys, tokens] = await Promise.all([reader.load(PASSKEYS), reader.load(TOKENS)]);
    const now = { revoked: tokens.revoked, nowMs: world.nowMs() };
    return { now, usable: usablePasskeys(passkeys, tokens), invitation: openInvitation(passkeys, link, now) };
  }

  app.get(ENROL_PATH, async (request, reply) => {
    const invited = (await reader.load(PASSKEYS)).get(idIn(request));
    if (!invited) return sendFailure(reply, INCOMPLETE_ENROLMENT_LINK);
    const signIn = markup`<p><a href="${SIGN_IN_PATH}">I have a passkey already</a></p>`;
    const show = (content: Content) =>
      sendHtml(reply, barePage({ title: 'Make a passkey', content: [content, signIn] }));
    const closed = refuseClosedInvitation(invited, { ...(await reader.load(TOKENS)), nowMs: world.nowMs() });
    if (closed) return show(markup`<p>${closed.message}</p>`);
    const form = apiForm(
      { id: 'enrol-passkey', path: ENROL_PATH.replace(':id', invited.passkeyId), then: QUEUE_PATH },
      markup`<p>A passkey lets you sign in and approve as <b>${visible(invited.name)}</b>, with this device's fingerprint, face or PIN.
        Make it on a device that only you use. This link works once.</p>
        <button class="primary" autofocus>Make a passkey</button>`,
    );
    return show(form);
  });

  app.post(`${ENROL_PATH}/options`, async (request, reply) => {
    const { secret } = parseInput('body', linkSchema, request.body);
    const { invitation, usable } = await follow({ passkeyId: idIn(request), secret });
    if (!invitation.ok) return sendProblem(reply, invitation.reason);
    const own = usable.filter(({ name }) => name === invitation.value.name);
    return optionsToEnrol(logId, invitation.value, own);
  });

  app.post(ENROL_PATH, async (request, reply) => {
    const { secret, attestation } = parseInput('body', enrolmentSchema, request.body);
    const link = { passkeyId: idIn(request), secret };
    const { invitation, now } = await follow(link);
    if (!invitation.ok) return sendProblem(reply, invitation.reason);
    const credential = await readNewCredential(invitation.value, attestation);
    if (!credential.ok) {
      context.logger.warn(credential.reason.facts, credential.reason.message);
      return sendProblem(reply, credential.reason);
    }
    const enrolled = await journal.change(PASSKEYS, (passkeys) =>
      enrolPasskey(passkeys, link, credential.value, now),
    );
    if (!enrolled.ok) return sendProblem(reply, enrolled.reason);
    return startPasskeySession(context, reply, invitation.value, invitation.value.linkKey);
  });
}
