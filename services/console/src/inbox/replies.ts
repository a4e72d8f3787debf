import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { FieldsRefusal } from '@countersign/http';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { barePage } from './layout.ts';
import { joined, markup, type Content } from './markup.ts';
import type { Page } from './page.ts';
import { code, visible } from './parts/text.ts';
import { QUEUE_PATH, STOPS_PATH } from './paths.ts';

export const SECURITY_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  'x-frame-options': 'DENY',
  'referrer-policy': 'no-referrer',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
};

const FAILURES: Readonly<Record<string, readonly [status: number, title: string]>> = {
  invalid_request: [400, 'That address is not right'],
  unauthenticated: [401, 'You are not signed in'],
  forbidden: [403, 'You have no access'],
  not_found: [404, 'Not found'],
  rate_limited: [429, 'Too many requests'],
  untrusted_log: [500, 'This record cannot be trusted'],
  provider_unavailable: [502, 'Signing in did not work'],
  store_unavailable: [503, 'The log cannot be reached'],
  configuration_inactive: [503, 'This instance is not ready'],
};

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20"><rect width="20" height="20" rx="5" fill="#2457c5"/>
<path d="M5.5 9l3 3 6-7M5.5 15.2h9" fill="none" stroke="#fff" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"/></svg>`;

export const sendHtml = (reply: FastifyReply, html: string): FastifyReply =>
  reply.type('text/html; charset=utf-8').send(html);

function describeFailure({ message, fields }: FieldsRefusal): Content {
  if (!fields) return visible(message);
  const names = joined(fields.map(({ field }) => field && code(field)));
  return [
    'Something in this address is missing or wrong',
    fields.some(({ field }) => field) && [': ', names],
    '. If you followed a link, check that it was copied whole.',
  ];
}

function failurePage(refusal: FieldsRefusal): { status: number; page: Page } {
  const [status, title] = FAILURES[refusal.code] ?? [500, 'Something went wrong'];
  const content = markup`<p>${describeFailure(refusal)}</p>
    <p><a href="${QUEUE_PATH}">Go to the queue</a>${status >= 500 && markup` or to <a href="${STOPS_PATH}">stops</a>`}</p>`;
  return { status, page: { title, content } };
}

export function sendFailure(reply: FastifyReply, refusal: FieldsRefusal, frame = barePage): FastifyReply {
  const { status, page } = failurePage(refusal);
  return sendHtml(reply.code(status), frame(page));
}

/** Serves a page's script and style sheet. The build puts them beside the program. */
export function mountBrowserFiles(app: FastifyInstance, path: string, page: string): void {
  for (const [ending, type] of Object.entries({ js: 'text/javascript', css: 'text/css' })) {
    const name = `${page}.${ending}`;
    app.get(`${path}/${name}`, async (_, reply) =>
      reply.type(`${type}; charset=utf-8`).send(await readFile(join(import.meta.dirname, 'inbox', name))),
    );
  }
}

export function mountAssets(app: FastifyInstance): void {
  mountBrowserFiles(app, '/inbox/assets', 'inbox');
  app.get('/inbox/assets/icon.svg', (_, reply) => reply.type('image/svg+xml').send(ICON));
}
