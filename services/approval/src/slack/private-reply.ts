import type { Logger } from '@countersign/process';

const TIMEOUT_MS = 5000;

/** The address comes with the request, so it is used only if it is the API's host or one below, as hooks.slack.com is. */
export function isSlacksAddress(address: string, api: URL): boolean {
  if (!URL.canParse(address)) return false;
  const { protocol, host } = new URL(address);
  return protocol === api.protocol && (host === api.host || host.endsWith(`.${api.host}`));
}

/** Shows text to the one person who pressed. The address is a credential, so it is never logged. Never rejects. */
export async function replyPrivately(address: string, text: string, logger: Logger): Promise<void> {
  const isShown = await fetch(address, {
    method: 'POST',
    redirect: 'manual',
    headers: { 'content-type': 'application/json', 'user-agent': 'Countersign' },
    body: JSON.stringify({
      response_type: 'ephemeral',
      replace_original: false,
      text: 'Countersign has answered your press.',
      blocks: [{ type: 'section', text: { type: 'plain_text', emoji: false, text: text.slice(0, 3000) } }],
    }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  })
    .then(async (response) => {
      await response.body?.cancel();
      return response.ok;
    })
    .catch(() => false);
  if (!isShown) logger.warn('Slack did not take the answer to a press.');
}
