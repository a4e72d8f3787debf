import { markup, type Content, type Markup } from '../markup.ts';
import { visible } from './text.ts';

export type Tone = 'plain' | 'waiting' | 'good' | 'warning' | 'bad';

export const badge = (text: string, tone: Tone = 'plain'): Markup =>
  markup`<span class="badge ${tone}">${visible(text)}</span>`;

export const card = (title: string, content: Content, aside?: Content): Markup =>
  markup`<section class="card"><header><h2>${title}</h2>${aside}</header><div class="body">${content}</div></section>`;

export const untrustedLabel = (origin: string): Markup =>
  markup`<span class="untrusted-label">Untrusted: ${origin}</span>`;

/** A card for text that an agent or a target wrote. All such text goes in one, so that it cannot pass for ours. */
export const untrusted = (title: string, origin: string, content: Content): Markup =>
  markup`<section class="card untrusted"><header><h2>${title}</h2>${untrustedLabel(origin)}</header>
    <div class="body">${content}</div></section>`;

export const notice = (tone: Tone, headline: Content, more?: Content): Markup =>
  markup`<div class="notice ${tone}"><strong>${headline}</strong> ${more}</div>`;

export const emptyState = (headline: string, more: Content): Markup =>
  markup`<div class="empty"><h2>${headline}</h2><p>${more}</p></div>`;

export const heading = (title: string, more?: Content): Markup =>
  markup`<header class="heading"><h1>${title}</h1>${more}</header>`;

export const tabs = (label: string, items: readonly [Content, string, isCurrent: boolean][]): Markup =>
  markup`<nav class="tabs" aria-label="${label}">${items.map(
    ([content, href, isCurrent]) =>
      markup`<a href="${href}" aria-current="${String(isCurrent)}">${content}</a>`,
  )}</nav>`;
