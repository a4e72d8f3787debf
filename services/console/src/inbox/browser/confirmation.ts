// The script of the page on which a customer confirms. It shares nothing with the inbox's, which needs a session.
const REQUEST_TIMEOUT_MS = 20_000;
const FIRST_PAUSE_MS = 500;
const MAX_PAUSE_MS = 15_000;

interface PageState {
  readonly title: string;
  readonly text: string;
  readonly tone: string;
  readonly phase: 'open' | 'changing' | 'ended';
  readonly question?: string;
}

const TROUBLE = {
  unreachable: 'We cannot be reached just now. This page will keep trying.',
  unsure: 'We could not tell whether your answer arrived. Please press again. It will only count once.',
  refused:
    'Your answer was not recorded, because this request cannot go ahead just now. Please try again later.',
  recorded: 'Your answer was recorded. We cannot yet show what happened next, and will keep trying.',
};

const part = (id: string) => document.getElementById(id) as HTMLElement;
const buttons = [...part('answers').querySelectorAll('button')];
const secret = location.hash.slice(1);

let pressed: string | undefined;
/** What the reply to the last press said. */
let fate: 'recorded' | 'refused' | 'unsure' = 'unsure';
let pauseMs = FIRST_PAUSE_MS;
let timer: number | undefined;
/** Counts presses and look-ups, so that a slow reply never overwrites what came after it. */
let turn = 0;

const post = (path: string, body: object) =>
  fetch(`${location.pathname}/${path}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ secret, ...body }),
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  });

const loadState = () =>
  post('state', { pressed, hasQuestion: part('question').hasChildNodes() })
    .then((response) => (response.ok ? (response.json() as Promise<PageState>) : undefined))
    .catch(() => undefined);

/** Writing the same text again would make a screen reader repeat it. */
function say(id: string, text: string): void {
  if (part(id).textContent !== text) part(id).textContent = text;
}

function sayTrouble(text = ''): void {
  say('trouble', text);
  part('trouble').hidden = text === '';
}

function showQuestion(html: string): void {
  part('question').innerHTML = html;
  const format = new Intl.DateTimeFormat('en', {
    month: 'long',
    day: 'numeric',
    hour: 'numeric',
    minute: '2-digit',
    timeZoneName: 'short',
  });
  for (const time of part('question').querySelectorAll('time'))
    time.textContent = format.format(new Date(time.dateTime));
}

function show({ title, text, tone, phase, question }: PageState): void {
  const hasClosed = phase !== 'open' && !part('answers').hidden;
  if (question) showQuestion(question);
  document.title = title;
  document.body.dataset.phase = phase;
  part('news').className = tone;
  say('title', title);
  say('text', text);
  part('answers').hidden = phase !== 'open';
  sayTrouble(phase === 'open' && pressed ? TROUBLE[fate] : '');
  // The buttons may be far below the news.
  if (hasClosed) part('news').focus();
}

function showNoReply(): void {
  const isOpen = !part('answers').hidden;
  if (isOpen && pressed) sayTrouble(TROUBLE[fate]);
  else sayTrouble(TROUBLE.unreachable);
}

async function refresh(): Promise<void> {
  const ownTurn = ++turn;
  const state = await loadState();
  if (ownTurn !== turn) return;
  if (state) show(state);
  else showNoReply();
  for (const button of buttons) button.disabled = fate === 'recorded';
  if (state?.phase === 'ended') return;
  timer = setTimeout(() => void refresh(), pauseMs);
  pauseMs = Math.min(pauseMs * 1.5, MAX_PAUSE_MS);
}

async function answer(value: string): Promise<void> {
  turn++;
  clearTimeout(timer);
  for (const button of buttons) button.disabled = true;
  sayTrouble();
  pressed = value;
  pauseMs = FIRST_PAUSE_MS;
  // Whatever the reply, or if there is none, the record says what happened.
  fate = await post('answer', { answer: value }).then(
    ({ status }) => (status === 204 ? 'recorded' : status < 500 ? 'refused' : 'unsure'),
    () => 'unsure' as const,
  );
  await refresh();
}

for (const button of buttons) button.addEventListener('click', () => void answer(button.value));
// A browser does not load the page again for a link that differs only after the `#`.
addEventListener('hashchange', () => location.reload());
if (secret) void refresh();
else part('no-secret').hidden = false;
