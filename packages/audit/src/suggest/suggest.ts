import { DEFAULT_RULE, type Configuration, type Rule } from '@countersign/config';
import { InputError, isoTime } from '@countersign/core';
import { pace } from '@countersign/process';
import type { Filter } from '../filter.ts';
import type { Source } from '../source.ts';
import type { Report } from '../verify/findings.ts';
import { Verification, type VerifyOptions } from '../verify/verify.ts';
import { draw, MIN_SUBJECTS, subjectCountOf } from './draw.ts';
import {
  reasonInRecord,
  reasonUnder,
  replaceableAmong,
  rulesAsking,
  votesSpared,
  type SetAside,
} from './evidence.ts';
import { literalOf } from './features.ts';
import { groupsOf, keyOf, subjectOf, type Group, type IsChosen } from './groups.ts';
import { History, type PastCall } from './history.ts';

export const DEFAULT_MIN_APPROVALS = 10;
const EARLIER_SHARE = 2 / 3;
const MAX_NAME_LENGTH = 120;

/** What the real judge made of one period, with the rule adopted. */
export interface Figures {
  since: string | null;
  until: string | null;
  approvals: number;
  /** Of the approvals, those that the rule covers. */
  covered: number;
  votes: number;
  votesSpared: number;
  /** The rule allows none of them, or it is withheld. */
  objections: number;
}

interface Topic {
  readonly agent: string;
  readonly action: string;
  readonly askedBy: readonly string[];
}

export interface Suggestion extends Topic {
  readonly rule: Rule;
  readonly freeArguments: readonly string[];
  readonly earlier: Figures;
  /** `coveredAnew` counts those about a requester or target that the earlier period did not have. */
  readonly later: Figures & { coveredAnew: number };
}

export type Obstacle =
  | { readonly cause: 'too_few'; readonly approvals: number }
  | { readonly cause: 'too_few_subjects' | 'inseparable' }
  | { readonly cause: 'too_few_later'; readonly covered: number; readonly approvals: number }
  | {
      readonly cause: 'allows_objected' | 'unjudged_objection' | 'throws';
      readonly proposalId: string;
      readonly time: string;
    };

export type Withheld = Topic & Obstacle;

export interface Suggestions {
  readonly configurationHash: string;
  /** How many approvals a rule must cover in each period. */
  readonly needed: { readonly earlier: number; readonly later: number };
  readonly approved: number;
  readonly objected: number;
  readonly setAside: Partial<Record<SetAside, number>>;
  readonly suggestions: readonly Suggestion[];
  readonly withheld: readonly Withheld[];
  readonly verification: Report;
}

export interface SuggestOptions extends VerifyOptions {
  readonly filter?: Pick<Filter, 'agent' | 'action' | 'since'>;
  readonly minApprovals?: number;
}

interface Trial {
  readonly key: string;
  readonly group: Group;
  readonly suggestion: Suggestion;
  /** The configuration with the rule adopted. */
  readonly adopted: Configuration;
  /** The later period begins with the proposal at this place in the log. */
  readonly laterFrom: number;
  readonly earlierSubjects: ReadonlySet<string>;
  obstacle?: Obstacle;
}

const topicOf = ({ agent, action, rules }: Group): Topic => ({
  agent,
  action: action.name,
  askedBy: rules.map(({ name }) => name),
});

const noFigures = (): Figures => ({
  ...{ since: null, until: null, approvals: 0, covered: 0 },
  ...{ votes: 0, votesSpared: 0, objections: 0 },
});

function freeName({ agent, action }: Group, taken: Set<string>): string {
  const base = `allow-${agent}-${action.name}`.slice(0, MAX_NAME_LENGTH);
  let name = base;
  for (let count = 2; taken.has(name); count++) name = `${base}-${count}`;
  taken.add(name);
  return name;
}

/** It sees only the earlier period. The later one only ever vetoes, so that its figures are a fair test. */
function drawTrial(
  configuration: Configuration,
  [key, group]: [string, Group],
  needed: number,
  taken: Set<string>,
): Trial | Obstacle {
  const { agent, action, rules, features, approved, objected } = group;
  const earlier = approved.slice(0, Math.floor(approved.length * EARLIER_SHARE));
  const laterFrom = approved[earlier.length]?.number ?? 0;
  if (earlier.length < needed) return { cause: 'too_few', approvals: approved.length };
  const earlierObjected = objected.filter(({ number }) => number < laterFrom);
  const { covered, conditions, free } = draw(features, earlier, earlierObjected);
  if (covered.length < needed)
    return earlierObjected.length > 0
      ? { cause: 'inseparable' }
      : { cause: 'too_few', approvals: approved.length };
  if (subjectCountOf(covered) < MIN_SUBJECTS) return { cause: 'too_few_subjects' };

  const topic = topicOf(group);
  const who = [
    `action.name == ${literalOf(action.name)}`,
    `agent.name == ${literalOf(agent)}`,
    '!action.isUndo',
  ];
  const rule: Rule = {
    name: freeName(group, taken),
    when: [...who, ...conditions].join(' && '),
    then: 'allow',
    // Any rule that matches displaces the default one.
    ...(!rules.includes(DEFAULT_RULE) && { instead_of: [...topic.askedBy] }),
    shadow: true,
  };
  const { document } = configuration;
  const policy = [...document.policy, { ...rule, shadow: false }];
  const suggestion = {
    ...topic,
    rule,
    freeArguments: free,
    earlier: noFigures(),
    later: { ...noFigures(), coveredAnew: 0 },
  };
  return {
    key,
    group,
    suggestion,
    laterFrom,
    earlierSubjects: new Set(earlier.map(({ subject }) => subject)),
    adopted: { ...configuration, document: { ...document, policy } },
  };
}

function tryOn(trial: Trial, call: PastCall, before: ReturnType<typeof rulesAsking>): void {
  const { key, group, suggestion, adopted, laterFrom } = trial;
  const [proposalId, time] = [call.facts.proposalId, isoTime(call.timeMs)];
  // Nobody can say that a rule would not have allowed what can no longer be seen.
  if (!before && call.objection) trial.obstacle = { cause: 'unjudged_objection', proposalId, time };
  if (!Array.isArray(before) || !before.some((rule) => group.rules.includes(rule))) return;
  const after = rulesAsking(adopted, call);
  if (!Array.isArray(after)) return void (trial.obstacle ??= { cause: 'throws', proposalId, time });
  const isLoosened = before.some((rule) => !after.includes(rule));
  const figures = call.number < laterFrom ? suggestion.earlier : suggestion.later;
  if (call.objection) {
    figures.objections++;
    if (isLoosened) trial.obstacle ??= { cause: 'allows_objected', proposalId, time };
  } else if (keyOf(call, replaceableAmong(before)) === key && !reasonUnder(call, before)) {
    figures.approvals++;
    figures.covered += Number(isLoosened);
    if (
      isLoosened &&
      figures === suggestion.later &&
      !trial.earlierSubjects.has(subjectOf(group.action, call))
    )
      suggestion.later.coveredAnew++;
    figures.votes += votesSpared(call, before, []);
    figures.votesSpared += votesSpared(call, before, after);
  } else return;
  [figures.since, figures.until] = [figures.since ?? time, time];
}

async function backTest(
  history: History,
  configuration: Configuration,
  isChosen: IsChosen,
  trials: readonly Trial[],
) {
  for (const past of trials.length > 0 ? history.entries() : []) {
    await pace();
    if (past.objection ? past.facts.undoes !== null : reasonInRecord(past)) continue;
    for (const call of history.callsOf(past).filter(isChosen)) {
      const { agent, action } = call.facts;
      const own = trials.filter(({ group }) => group.agent === agent && group.action.name === action);
      const before = own.length > 0 ? rulesAsking(configuration, call) : undefined;
      for (const trial of own) tryOn(trial, call, before);
    }
  }
}

async function suggestFrom(history: History, configuration: Configuration, options: SuggestOptions) {
  const { filter: { agent, action, since } = {}, minApprovals = DEFAULT_MIN_APPROVALS } = options;
  const needed = { earlier: minApprovals, later: Math.ceil(minApprovals / 2) };
  const isChosen: IsChosen = ({ facts, timeMs }) =>
    (agent === undefined || facts.agent === agent) &&
    (action === undefined || facts.action === action) &&
    (since === undefined || timeMs >= Date.parse(since));
  const { groups, ...counts } = await groupsOf(history, configuration, isChosen);
  const taken = new Set(configuration.document.policy.map(({ name }) => name));
  const [trials, withheld, suggestions] = [[] as Trial[], [] as Withheld[], [] as Suggestion[]];
  for (const entry of groups) {
    const drawn = drawTrial(configuration, entry, needed.earlier, taken);
    if ('cause' in drawn) withheld.push({ ...topicOf(entry[1]), ...drawn });
    else trials.push(drawn);
  }
  await backTest(history, configuration, isChosen, trials);
  for (const { group, suggestion, obstacle } of trials) {
    const { covered, approvals } = suggestion.later;
    if (obstacle) withheld.push({ ...topicOf(group), ...obstacle });
    else if (covered < needed.later)
      withheld.push({ ...topicOf(group), cause: 'too_few_later', covered, approvals });
    else suggestions.push(suggestion);
  }
  const sparedBy = ({ earlier, later }: Suggestion) => earlier.votesSpared + later.votesSpared;
  suggestions.sort((left, right) => sparedBy(right) - sparedBy(left));
  return { configurationHash: configuration.hash, needed, ...counts, suggestions, withheld };
}

/** Rules that would have spared votes, and allowed nothing that a person objected to. It calls no target. */
export async function suggest(
  source: Source,
  configuration: Configuration,
  options: SuggestOptions = {},
): Promise<Suggestions> {
  if (!source.isWhole || !source.hasPayloads)
    throw new InputError(
      'A filtered export, or one without payloads, may hide what people rejected or undid. Give a whole one.',
    );
  const verification = new Verification(source, options);
  const history = new History(configuration);
  try {
    for await (const entry of verification.soundEntries()) history.add(entry);
    const report = verification.report();
    // What is missing or damaged may be the very rejection that rules a suggestion out.
    if (!report.ok)
      throw new InputError(
        `Nothing is suggested from a history that does not verify. \`countersign audit verify\` says more. ${report.faults[0]?.message ?? ''}`,
      );
    return { ...(await suggestFrom(history, configuration, options)), verification: report };
  } finally {
    history.close();
  }
}
