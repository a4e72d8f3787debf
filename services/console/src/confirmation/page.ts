import { CONFIRMATION_PATH } from '@countersign/http';
import { markup } from '../inbox/markup.ts';
import { reviewPath } from '../inbox/paths.ts';

export const ASSETS_PATH = `${CONFIRMATION_PATH}/assets`;

/**
 * All that a mail scanner or a chat's preview gets. It is the same whether or not the proposal exists, and the script
 * fills it in. `no-secret` is for an address without its `#` part, which a channel without confirmation links is sent.
 */
export const emptyPage = (proposalId: string): string =>
  markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Confirm a request</title>
<link rel="stylesheet" href="${ASSETS_PATH}/confirmation.css"><script type="module" src="${ASSETS_PATH}/confirmation.js"></script></head>
<body><main>
  <div id="news" role="status" tabindex="-1"><h1 id="title">Confirm a request</h1><p id="text"></p></div>
  <noscript><p>Turn JavaScript on to see the request and answer it.</p></noscript>
  <div id="no-secret" hidden>
    <p>Please give your answer in the app or the conversation where you made the request. If you were sent a longer link, open the whole of it.</p>
    <p class="quiet">If you have an account here, you can <a href="${reviewPath(proposalId)}">sign in to answer</a>.</p>
  </div>
  <div id="question"></div>
  <div id="footer"><p id="trouble" class="notice warning" role="alert" hidden></p>
    <div id="answers" hidden><button type="button" value="decline">Decline</button><button type="button" value="confirm">Confirm</button></div>
  </div>
</main></body></html>`.html;
