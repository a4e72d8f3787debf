import {
  findChanges,
  isJsonArray,
  isJsonObject,
  nameOfSteps,
  standInFor,
  visibleJson,
} from '@countersign/core';
import type { Json, ShownPlan, ShownProposal } from '@countersign/core';
import { markup, type Content, type Markup } from '../inbox/markup.ts';
import { visible, wholeText } from '../inbox/parts/text.ts';
import { markingStandIns } from '../inbox/plans/stand-ins.ts';

/** A phone lays out more values too slowly, and has no room for deeper ones. They are shown as text instead. */
const MAX_LISTED_VALUES = 1000;
const MAX_LISTED_DEPTH = 5;

function countValues(value: Json | undefined): number {
  if (typeof value !== 'object' || value === null) return 1;
  return (isJsonArray(value) ? value : Object.values(value)).reduce<number>(
    (sum, item) => sum + countValues(item),
    1,
  );
}

const isTooMuch = (value: Json | undefined) => countValues(value) > MAX_LISTED_VALUES;

/** `amount_cents` and `amountCents` become "amount cents" and "amount Cents". The style sheet sets the capital. */
const labelOf = (name: string) => visible(name.replace(/(?<=\p{L})_(?=\p{L})|(?<=\p{Ll})(?=\p{Lu})/gu, ' '));

/** Our own words are set apart, so that a text which says "None" cannot pass for no value. */
const ownWord = (word: string) => markup`<em class="quiet">${word}</em>`;

function plainValue(value: Json | undefined, depth = 0): Content {
  if (typeof value === 'boolean') return ownWord(value ? 'Yes' : 'No');
  if (typeof value === 'number') return String(value);
  if (typeof value === 'string') return value === '' ? ownWord('Empty') : wholeText(value);
  if (value && (depth >= MAX_LISTED_DEPTH || (depth === 0 && isTooMuch(value))))
    return wholeText(visibleJson(value));
  if (isJsonArray(value) && value.length > 0)
    return markup`<ol>${value.map((item) => markup`<li>${plainValue(item, depth + 1)}</li>`)}</ol>`;
  const rows = isJsonObject(value) ? Object.entries(value) : [];
  if (rows.length === 0) return ownWord('None');
  return markup`<dl>${rows.map(([name, item]) => markup`<div><dt>${labelOf(name)}</dt><dd>${plainValue(item, depth + 1)}</dd></div>`)}</dl>`;
}

const beforeAndAfter = (before: Json | undefined, after: Json | undefined) =>
  markup`<dl class="change"><div><dt>Before</dt><dd>${plainValue(before)}</dd></div><div><dt>After</dt><dd>${plainValue(after)}</dd></div></dl>`;

const ownField = (value: Readonly<Record<string, Json | undefined>>, name: string) =>
  Object.hasOwn(value, name) ? value[name] : undefined;

/** The fields that change, each under its name. */
function changesBetween(before: Json | undefined, after: Json | undefined): Content {
  if (!isJsonObject(before) || !isJsonObject(after) || isTooMuch([before, after]))
    return beforeAndAfter(before, after);
  const rows = [...new Set([...Object.keys(before), ...Object.keys(after)])].map((name) => {
    const [was, willBe] = [ownField(before, name), ownField(after, name)];
    return (
      findChanges(was, willBe).length > 0 &&
      markup`<div><dt>${labelOf(name)}</dt><dd>${beforeAndAfter(was, willBe)}</dd></div>`
    );
  });
  return rows.some(Boolean)
    ? markup`<dl class="changed">${rows}</dl>`
    : markup`<p>Before and after are the same.</p>`;
}

const section = (heading: string, content: Content) =>
  markup`<section class="part"><h2>${heading}</h2>${content}</section>`;

const deadline = (expiresAt?: string) =>
  expiresAt &&
  markup`<p id="deadline" class="quiet">You can answer once, until <time datetime="${expiresAt}">${expiresAt}</time>.</p>`;

type Asked = Pick<ShownProposal, 'summary' | 'diff' | 'args'>;

const summaryOf = ({ summary = '' }: Asked) => markup`<div class="summary">${wholeText(summary)}</div>`;

const particularsOf = ({ diff, args }: Asked, part: (heading: string, content: Content) => Content) => [
  diff && part('What changes', changesBetween(diff.before, diff.after)),
  args && Object.keys(args).length > 0 && part('Details', plainValue(args)),
];

/** It is given only what the customer may see, so it cannot show more. */
export const questionOf = (shown: ShownProposal): Markup =>
  markup`${section('The request', summaryOf(shown))}${particularsOf(shown, section)}${deadline(shown.expiresAt)}`;

const IF_A_STEP_FAILS = {
  stop: 'the later ones are not carried out, and the earlier ones stay.',
  undo: 'the later ones are not carried out. We then try to undo the earlier ones, which may not be possible.',
};

function stepOf(step: ShownPlan['steps'][number], count: number): Content {
  const { index, references = [], after = [], diff } = step;
  const heading = `Step ${index + 1} of ${count}`;
  if (!step.args)
    return section(
      heading,
      markup`<p class="quiet">This step does not need your confirmation, so its details are not shown.</p>`,
    );
  const standIns = references.map((reference) => [reference.arg, standInFor(reference)] as const);
  const args = { ...step.args, ...Object.fromEntries(standIns) };
  const sources = [...new Set(references.map(({ step: from }) => from))].sort((one, other) => one - other);
  const notes = [
    sources.length > 0 && `What is marked will be known only after ${nameOfSteps(sources)}.`,
    diff &&
      after.length > 0 &&
      `“Before” is how things are now, which ${nameOfSteps(after)} may change first.`,
  ].filter(Boolean);
  const content = [
    summaryOf(step),
    particularsOf({ ...step, args }, (title, part) => markup`<h3>${title}</h3>${part}`),
    notes.length > 0 && markup`<p class="quiet note">${notes.join(' ')}</p>`,
  ];
  return section(heading, markingStandIns(content, references));
}

export function questionOfPlan({ steps, onFailure = 'stop', expiresAt }: ShownPlan): Markup {
  const introduction = markup`<p>This request has ${steps.length} steps, which are carried out in order. You answer once for the whole request.
    If one cannot be done, ${IF_A_STEP_FAILS[onFailure]}</p>`;
  return markup`${steps.length > 1 && introduction}${steps.map((step) => stepOf(step, steps.length))}${deadline(expiresAt)}`;
}
