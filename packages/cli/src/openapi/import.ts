import { MAX_FILE_BYTES } from '@countersign/config';
import { InputError, visibleJson } from '@countersign/core';
import { draftYaml } from '../import/draft-yaml.ts';
import type { JsonOption } from '../options.ts';
import { print, visible } from '../terminal/text.ts';
import { readDocument, Undraftable } from './document.ts';
import { draftApi, type Draft, type DraftOptions } from './draft.ts';
import type { LeftOut } from './operations.ts';

/** The most tools that some model APIs take in one request. */
const MAX_TOOLS_OF_A_MODEL = 128;
const MAX_LISTED = 20;

const HEADER = [
  'Drafted from an OpenAPI document. As it stands, every call waits for a person.',
  'Descriptions and schemas are what the document said, and your agent will read them. Review them first.',
  'Each GET is taken for a read. If one can change anything, make it irreversible.',
  'An approval goes stale when a field under `bind` changes. Add those that your decision depends on.',
  '',
];

export type OpenApiOptions = DraftOptions & JsonOption;

const omission = ({ operation, reason }: LeftOut) => `Left out ${JSON.stringify(operation)}. ${reason}`;

export const yamlOf = ({ connection, remarks, actions, leftOut }: Draft, name: string) =>
  draftYaml({
    comments: [...HEADER, ...remarks, ...leftOut.map(omission)],
    connections: { [name]: connection },
    targets: [...(actions.some(({ definition }) => definition.target === name) ? [name] : []), `${name}/**`],
    actions: actions.map((action) => ({ ...action, comments: [...action.remarks, ...action.notes] })),
  });

function reportOn({ actions, leftOut }: Draft) {
  const isRead = ({ definition }: Draft['actions'][number]) => definition.effect === 'read';
  return {
    claimedReads: actions.filter(isRead).map(({ name }) => name),
    writesWithoutObserve: actions
      .filter((one) => !isRead(one) && !one.definition.observe)
      .map(({ name }) => name),
    changedSchemas: actions.flatMap(({ name, notes }) => notes.map((note) => ({ action: name, note }))),
    leftOut,
  };
}

/** The draft's comments say the rest. */
const firstOf = (items: readonly string[]) =>
  items.length > MAX_LISTED
    ? [...items.slice(0, MAX_LISTED), `and ${items.length - MAX_LISTED} more`]
    : items;

function summaryOf(draft: Draft): string[] {
  const { writesWithoutObserve, changedSchemas, leftOut } = reportOn(draft);
  const listed = (label: string, names: readonly string[]) =>
    names.length > 0 ? [`${label}: ${firstOf(names).join(', ')}.`] : [];
  const { length } = draft.actions;
  return [
    `Actions drafted: ${length}. Each waits for a person until you add a rule that allows it.`,
    ...(length >= MAX_TOOLS_OF_A_MODEL
      ? ['That is more than a model can be shown. Choose some with --only.']
      : []),
    ...draft.remarks,
    ...listed('Writes with no `observe` yet', writesWithoutObserve),
    ...listed('Schemas that were simplified', [...new Set(changedSchemas.map(({ action }) => action))]),
    ...firstOf(leftOut.map(omission)),
  ];
}

async function draftOf(file: string, options: DraftOptions): Promise<Draft> {
  try {
    return draftApi(await readDocument(file), options);
  } catch (error) {
    if (error instanceof RangeError) throw new InputError(`${file} is nested too deeply to be read.`);
    throw error instanceof Undraftable ? new InputError(`${file}: ${visible(error.message)}`) : error;
  }
}

export async function importOpenApi(file: string, options: OpenApiOptions): Promise<void> {
  const draft = await draftOf(file, options);
  if (draft.actions.length === 0) {
    const reasons = firstOf(draft.leftOut.map(omission)).map(visible);
    throw new InputError([`${file} has no operation that can be drafted.`, ...reasons].join('\n'));
  }
  const yaml = yamlOf(draft, options.name);
  if (Buffer.byteLength(yaml) > MAX_FILE_BYTES)
    throw new InputError(
      `A draft of ${draft.actions.length} actions is too large to load. Choose some with --only.`,
    );
  if (options.json) {
    print(visibleJson({ yaml, ...reportOn(draft) }));
  } else {
    process.stdout.write(yaml);
    process.stderr.write(`${summaryOf(draft).map(visible).join('\n')}\n`);
  }
}
