import {
  codePointOf,
  HIDDEN_CHARACTER,
  isJsonArray,
  spellOutForeignLetters,
  type Json,
} from '@countersign/core';
import type { Fields, OutgoingNotice } from './notice.ts';

const MAX_TEXT_LENGTH = 3000;
const CUT_MARK = '… (cut short: the inbox has all of it)';

/** The fields that a person gains from. The rest are for programs, or are in the headline already. */
const LABELS = {
  environment: 'Environment',
  connection: 'Connection',
  effect: 'Effect',
  roles: 'For the role',
  people: 'For',
  rules: 'Asked by the rule',
  expiresAt: 'Expires',
  code: 'Cause',
  agent: 'Agent',
  action: 'Action',
  since: 'Since',
  until: 'Until',
  proposalId: 'Proposal',
  incidentId: 'Incident',
  stopId: 'Stop',
  summary: 'Summary (untrusted)',
  targets: 'Targets (untrusted)',
  args: 'Arguments (untrusted)',
  steps: 'Steps (untrusted)',
  argsOmitted: 'Arguments are too long to send',
  requester: 'Requester',
  target: 'Targets',
  reason: 'Reason',
};

const escapeMarkup = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** On one line, so that a value cannot pose as the next field. */
function show(value: Json): string {
  if (isJsonArray(value)) return value.map(show).join(', ');
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return spellOutForeignLetters([text])
    .join('')
    .replace(HIDDEN_CHARACTER, (found) => `[${codePointOf(found)}]`);
}

const linesOf = (fields: Fields) =>
  Object.entries(LABELS).flatMap(([name, label]) => {
    const text = show(fields[name] ?? '');
    return text ? [`${label}: ${text}`] : [];
  });

/** Slack finds no mention, link or formatting in plain text. */
export function plainText(whole: string) {
  const start = whole.slice(0, MAX_TEXT_LENGTH - CUT_MARK.length).replace(/\p{Cs}$/u, '');
  return {
    type: 'plain_text',
    emoji: false,
    text: whole.length > MAX_TEXT_LENGTH ? start + CUT_MARK : whole,
  };
}

/** Unless it is told to expand a section, Slack folds a long one away. */
export const plainSection = (text: string) => ({ type: 'section', expand: true, text: plainText(text) });

/** `more` follows the notice's facts, and comes before its link. */
export function slackMessageOf(
  { headline, link, facts, privateFacts = {} }: OutgoingNotice,
  more: readonly object[] = [],
) {
  const blocks = [
    ...[headline, ...linesOf(privateFacts)].map(plainSection),
    { type: 'context', elements: [plainText(linesOf(facts).join('  ·  '))] },
    ...more,
    {
      type: 'section',
      text: { type: 'mrkdwn', verbatim: true, text: `<${escapeMarkup(link)}|Open in Countersign>` },
    },
  ];
  const quiet = { mrkdwn: false, unfurl_links: false, unfurl_media: false };
  return { text: escapeMarkup(headline), blocks, ...quiet };
}

/** A request to an incoming webhook. */
export const slackRequest = (notice: OutgoingNotice) => ({
  body: JSON.stringify(slackMessageOf(notice)),
  headers: {},
});
