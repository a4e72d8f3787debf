import { EFFECTS, messageOf, type Json, type JsonObject } from '@countersign/core';
import { findTimeFaults, type Expression } from '@countersign/expressions';
import type { Action } from '../configuration.ts';
import { variablesIn } from '../environment.ts';
import {
  expressionAt,
  expressionsAt,
  letSitesOf,
  RESERVED_VARIABLES,
  sitesOf,
  templatesAt,
  WHEN_JUDGING,
} from '../expression-sites.ts';
import type { Site } from '../expression-sites.ts';
import { lookUp, suggest, prefixPaths, faultIfUnknown, type Fault } from '../faults.ts';
import { FIELDS_OF_EARLIER_WRITE, MOMENT_VARIABLES } from '../moment-variables.ts';
import type { Document } from '../schema/document.ts';
import { movingFieldReadBy } from './rechecks.ts';

const messageIfUnknown = (what: string, name: string | undefined, known: readonly string[] | undefined) =>
  name === undefined || !known || known.includes(name)
    ? []
    : [`there is no ${what} "${name}". ${suggest(name, known)}`];

/** The names that at least one of the actions declares. Undefined if one of them accepts any name. */
function namesAcross(actions: readonly Action[], namesOf: (action: Action) => readonly string[] | undefined) {
  const lists = actions.map(namesOf);
  return lists.includes(undefined) ? undefined : [...new Set(lists.flatMap((list) => list ?? []))];
}

/** `actions` are those that the expression may be evaluated for; `through` is the chain of `let` values so far. */
function validateReference(
  reference: readonly string[],
  site: Site,
  actions: readonly Action[],
  through: readonly string[],
): string[] {
  const [variable = '', field, innerField] = reference;
  const defining = actions.filter((action) => lookUp(action.let, variable) !== undefined);
  if (defining.length > 0) {
    if (through.includes(variable)) return [`"${variable}" is defined in terms of itself.`];
    // Like a rule, a value that actions share may read what only one of them has.
    const sharers = new Map<Json, Action[]>();
    for (const action of defining) {
      const source = action.let[variable] ?? null;
      if (!sharers.get(source)?.push(action)) sharers.set(source, [action]);
    }
    return [...sharers].flatMap(([source, sharing]) =>
      letSitesOf(variable, source)
        .flatMap(expressionsAt)
        .flatMap(({ references }) => references)
        .flatMap((inner) => validateReference(inner, site, sharing, [...through, variable])),
    );
  }
  if (!site.variables.includes(variable)) {
    if (MOMENT_VARIABLES.includes(variable))
      return [
        `"${variable}" changes between an approval and the write, so only checks and rules can use it.`,
      ];
    if (RESERVED_VARIABLES.includes(variable)) {
      return [`"${variable}" cannot be used here. This place sees: ${site.variables.join(', ')}.`];
    }
    return messageIfUnknown('variable', variable, [
      ...site.variables,
      ...actions.flatMap((action) => Object.keys(action.let)),
    ]);
  }
  switch (variable) {
    case 'args':
      return messageIfUnknown(
        'argument',
        field,
        namesAcross(actions, (action) => action.argumentSchema.names),
      );
    case 'agent':
      return messageIfUnknown('field of agent', field, ['name', 'owner', 'onBehalfOf']);
    case 'action':
      return messageIfUnknown('field of action', field, [
        'name',
        'effect',
        'connection',
        'environment',
        'isUndo',
      ]);
    case 'observed':
    case 'after': {
      const observing = actions.filter((action) => field !== undefined && lookUp(action.observe, field));
      const made = site.observations ?? namesAcross(actions, (action) => Object.keys(action.observe));
      const bound = namesAcross(observing, (action) =>
        action.observe[field ?? '']?.bind?.map((path) => path.replace(/\..*|\?$/, '')),
      );
      const unmade = messageIfUnknown(site.observations ? 'earlier observation' : 'observation', field, made);
      return unmade.length > 0 ? unmade : messageIfUnknown('field in `bind` named', innerField, bound);
    }
    default:
      return [];
  }
}

/** A rule that compares with a misspelt name would never match, and so silently do nothing. */
function validateComparisons(document: Document, { comparisons }: Expression): string[] {
  if (comparisons.length === 0) return [];
  const known: Record<string, readonly string[]> = {
    'action.name': Object.keys(document.actions),
    'action.effect': EFFECTS,
    'action.connection': Object.keys(document.connections),
    'agent.name': Object.keys(document.agents),
  };
  return comparisons.flatMap(({ reference, literal }) =>
    messageIfUnknown(reference.join(' ').replace(' name', ''), literal, lookUp(known, reference.join('.'))),
  );
}

/** A misspelt action would never be found in `earlier`, and "at most one" would then allow any number. */
function validateEarlier(actions: readonly Action[], document: Document, { items }: Expression): string[] {
  if (actions.some((action) => lookUp(action.let, 'earlier') !== undefined)) return [];
  return items
    .filter(({ of }) => of === 'earlier')
    .flatMap(({ fields: [field, ...inner], literal }) => {
      if (field !== 'action' || inner.length > 0)
        return messageIfUnknown('field of an earlier write', field, FIELDS_OF_EARLIER_WRITE);
      return lookUp(document.actions, literal ?? '')?.effect === 'read'
        ? [`"${literal}" is a read, and \`earlier\` lists only writes.`]
        : messageIfUnknown('action', literal, Object.keys(document.actions));
    });
}

/** A `let` of either name comes first, and holds no time. */
function validateTimes(site: Site, actions: readonly Action[], { source, references }: Expression): string[] {
  const reads = (name: string) =>
    site.variables.includes(name) &&
    references.some(([variable]) => variable === name) &&
    !actions.some((action) => lookUp(action.let, name) !== undefined);
  const time = reads('now') ? 'now' : undefined;
  const list = reads('earlier') ? { name: 'earlier', field: 'time' } : undefined;
  return (time ?? list) ? findTimeFaults(source, { time, list }) : [];
}

function validateMoves(site: Site, actions: readonly Action[], expression: Expression): string[] {
  const [field] = site.seesMoves
    ? []
    : actions.flatMap((action) => movingFieldReadBy(action, expression) ?? []);
  if (field === undefined) return [];
  return [
    `"observed.${field}" is in \`recheck\`, so it may move after an approval, and what stands here must not. Take it out of \`recheck\`, or do not use it here.`,
  ];
}

function validateSites(document: Document, sites: readonly Site[], actions: readonly Action[]): Fault[] {
  return sites.flatMap((site) => {
    let messages: string[];
    try {
      messages = expressionsAt(site).flatMap((expression) => [
        ...expression.references.flatMap((reference) => validateReference(reference, site, actions, [])),
        ...validateComparisons(document, expression),
        ...validateEarlier(actions, document, expression),
        ...validateTimes(site, actions, expression),
      ]);
      // Only now is it known that no `let` is defined in terms of itself.
      if (messages.length === 0)
        messages = expressionsAt(site).flatMap((expression) => validateMoves(site, actions, expression));
    } catch (error) {
      messages = [messageOf(error)];
    }
    const [variable] = site.isTemplate ? variablesIn(site.source) : [];
    if (variable) messages.push(`\${${variable}} would be shown to approvers. Move it to the connection.`);
    return messages.map((message) => ({ path: site.path, message }));
  });
}

/** What is wrong with a condition that a person has typed for one action's calls. */
export const faultsInCondition = (document: Document, action: Action, source: string): string[] =>
  validateSites(document, expressionAt([], source), [action]).map(({ message }) => message);

const validateValueNames = (values: JsonObject): Fault[] =>
  Object.keys(values)
    .filter((name) => RESERVED_VARIABLES.includes(name))
    .map((name) => ({ path: ['let', name], message: 'this name is taken. Choose another.' }));

function validateAction(document: Document, action: Action, actions: ReadonlyMap<string, Action>): Fault[] {
  // As it is written, so that a shared value is checked against this action only where the action uses it.
  const written = document.actions[action.name] ?? action;
  const undoArguments = action.undo && actions.get(action.undo.action)?.argumentSchema.names;
  return [
    ...validateValueNames(written.let),
    ...Object.keys(action.undo?.args ?? {}).flatMap((name) =>
      faultIfUnknown(['undo', 'args', name], 'argument', name, undoArguments ?? [name]),
    ),
    ...validateSites(document, sitesOf(written), [action]),
  ];
}

/** Compiles every expression, and checks that all it names exists at the place where it stands. */
export function validateExpressions(document: Document, actions: ReadonlyMap<string, Action>): Fault[] {
  const all = [...actions.values()];
  const sharedSites = Object.entries(document.let).flatMap(([name, value]) => letSitesOf(name, value));
  const sharedFaults = [...validateValueNames(document.let), ...validateSites(document, sharedSites, all)];
  // Each use of a faulty value would report the same again.
  if (sharedFaults.length > 0) return sharedFaults;
  return [
    ...all.flatMap((action) =>
      prefixPaths(['actions', action.name], validateAction(document, action, actions)),
    ),
    ...document.policy.flatMap((rule, index) =>
      validateSites(
        document,
        [
          ...expressionAt(['policy', index, 'when'], rule.when, WHEN_JUDGING),
          ...expressionAt(['policy', index, 'standing', 'same'], rule.standing?.same),
        ],
        all,
      ),
    ),
    ...document.limits.flatMap((limit, index) => {
      const sites = (['per', 'sum'] as const).flatMap((key) =>
        templatesAt(['limits', index, key], limit[key]),
      );
      return validateSites(
        document,
        sites,
        all.filter(({ name }) => limit.actions.includes(name)),
      );
    }),
  ];
}
