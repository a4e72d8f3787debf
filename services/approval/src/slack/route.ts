import { fillVariables, MissingVariableError, type Configuration } from '@countersign/config';
import type { Refusal } from '@countersign/core';
import { sendProblem, type Server } from '@countersign/http';
import { unauthenticated } from '@countersign/identity';
import type { RunningService } from '@countersign/process';
import type { Approval } from '../approval.ts';
import { pressIn, type Press } from './press.ts';
import { isSlacksAddress, replyPrivately } from './private-reply.ts';
import { isRecent, isSignedWith, type SignedRequest } from './signature.ts';
import { notRecorded, voteByPress } from './vote.ts';

const PATH = '/slack/interactions';
/** A press comes with its whole message, encoded twice. */
const MAX_BODY_BYTES = 256 * 1024;
const MAX_OPEN_PRESSES = 100;

const NOT_SIGNED = unauthenticated('This request does not bear the signature of a configured Slack app.');
const NOT_RECENT = unauthenticated("This request's time is more than five minutes from this host's.");
const TOO_MANY: Refusal = { code: 'overloaded', message: 'Too many presses are being worked on.' };
const FAILED =
  'Countersign could not finish this, and your answer may not be recorded. Press the button again.';

/** The channels whose app signed this request. A channel that lacks a variable has logged that, and takes nothing. */
function channelsSigning({ environment }: Approval, { document }: Configuration, request: SignedRequest) {
  return Object.values(document.notifications).flatMap((channel) => {
    if (channel.type !== 'slack_app') return [];
    try {
      const [secrets, url] = fillVariables([channel.signing_secret, channel.url] as const, environment);
      const isSigner = secrets.split(/\s+/).some((secret) => secret && isSignedWith(secret, request));
      return isSigner && URL.canParse(url) ? [{ ...channel, api: new URL(url) }] : [];
    } catch (error) {
      if (error instanceof MissingVariableError) return [];
      throw error;
    }
  });
}

/** The request was first checked without the store, so it is checked again under the active configuration. */
async function judge(approval: Approval, request: SignedRequest, press: Press): Promise<string | undefined> {
  const configuration = await approval.configuration.active();
  if (!configuration) return notRecorded('Countersign is changing its configuration. Try again shortly.');
  const isFromChannel = channelsSigning(approval, configuration, request).some(
    ({ channel, include_private }) => channel === press.channel && include_private,
  );
  return isFromChannel
    ? voteByPress(approval, configuration, press)
    : notRecorded('Countersign takes no votes in this channel.');
}

async function answer(approval: Approval, request: SignedRequest, press: Press, api: URL): Promise<void> {
  const { logger } = approval;
  const text = await judge(approval, request, press).catch((error: unknown) => {
    logger.error({ err: error }, 'A press in Slack could not be taken.');
    return FAILED;
  });
  if (text === undefined) return;
  const { responseUrl = '' } = press;
  if (isSlacksAddress(responseUrl, api)) await replyPrivately(responseUrl, text, logger);
  else logger.warn("A press was not answered, since its address for answers is not Slack's.");
}

/** Slack waits three seconds and no longer. So a press is acknowledged before the store is asked, and answered after. */
export async function mountSlack(approval: Approval, { app }: Server): Promise<RunningService> {
  const open = new Set<Promise<void>>();
  await app.register((scope, _, done) => {
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser(
      'application/x-www-form-urlencoded',
      { parseAs: 'buffer' },
      (_request, body, next) => next(null, body),
    );
    scope.post<{ Body: Buffer | undefined }>(
      PATH,
      { bodyLimit: MAX_BODY_BYTES },
      ({ headers, body }, reply) => {
        const request = {
          timestamp: String(headers['x-slack-request-timestamp']),
          signature: String(headers['x-slack-signature']),
          body: body ?? Buffer.alloc(0),
        };
        const [signer] = channelsSigning(approval, approval.configuration.latest, request);
        if (!signer) return sendProblem(reply, NOT_SIGNED);
        if (!isRecent(request, approval.world.nowMs())) return sendProblem(reply, NOT_RECENT);
        const press = pressIn(request.body);
        if (!press) return reply.send();
        if (open.size >= MAX_OPEN_PRESSES) return sendProblem(reply, TOO_MANY);
        const work = answer(approval, request, press, signer.api).finally(() => open.delete(work));
        open.add(work);
        return reply.send();
      },
    );
    done();
  });
  return {
    async stop() {
      await Promise.all(open);
    },
  };
}
