import { suggest, type Figures, type Suggestion, type Suggestions, type Withheld } from '@countersign/audit';
import { loadConfiguration } from '@countersign/config';
import { inWords } from '@countersign/core';
import { stringify } from 'yaml';
import { printAs, visible } from '../terminal/text.ts';
import { filterOf, withSource, type AuditOptions } from './origin.ts';
import { withProgress } from './output.ts';
import { countOf } from './wording.ts';

const SET_ASIDE: Readonly<Record<keyof Suggestions['setAside'], string>> = {
  consent:
    'only the requester was asked, and consent is never replaced by a rule (a plan asks once for several writes)',
  passkey: 'a rule wants a passkey, and such a rule is never replaced',
  limit: 'a limit asked',
  spared: 'it is a plan, or a plan or a standing approval let it through',
  edit: "it is a person's edit",
  unfinished: 'it did not run: it waits, expired, failed, is unknown or the like',
  unjudged: 'it was erased, or cannot be judged from the record',
  otherRules: "today's rules would not ask those who voted",
};

const NO_OBJECTION = 'With no objection in it, this history does not show where people would draw the line.';

const comment = (text: string) => `# ${visible(text)}`;
const minuteOf = (time: string | null) => time?.slice(0, 16).replace('T', ' ') ?? '';

const describeSubject = ({ action, agent, askedBy }: Withheld | Suggestion) =>
  `${action} by ${agent}, which ${inWords(askedBy)} ${askedBy.length === 1 ? 'asks' : 'ask'} about`;

const describeFigures = (label: string, { since, until, ...figures }: Figures) =>
  `${label} ${minuteOf(since)} to ${minuteOf(until)} UTC: covers ${figures.covered.toLocaleString('en')} of ${countOf(figures.approvals, 'approval')}, ` +
  `spares ${figures.votesSpared.toLocaleString('en')} of ${countOf(figures.votes, 'vote')}, allows 0 of ${countOf(figures.objections, 'objection')}.`;

function describeSuggestion(suggestion: Suggestion): string[] {
  const { rule, earlier, later, freeArguments } = suggestion;
  const notes = [
    `${describeSubject(suggestion)}.`,
    describeFigures('Drawn from', earlier),
    describeFigures('Tested on ', later),
    `Of those it covers there, ${later.coveredAnew.toLocaleString('en')} are about a requester or target that is new.`,
    ...(freeArguments.length > 0 ? [`It allows any value of ${inWords(freeArguments)}.`] : []),
  ];
  const lines = [...notes.map(comment), ...stringify([rule], { lineWidth: 0 }).trimEnd().split('\n')];
  return ['', ...lines.map((line) => `  ${line}`)];
}

function describeObstacle(withheld: Withheld, { needed }: Suggestions): string {
  switch (withheld.cause) {
    case 'too_few':
      return `too little evidence, with ${countOf(withheld.approvals, 'approval')}. A rule must cover ${needed.earlier} earlier and ${needed.later} later ones.`;
    case 'too_few_later':
      return `too little evidence. Its rule covers ${withheld.covered} of ${countOf(withheld.approvals, 'later approval')}, and must cover ${needed.later}.`;
    case 'too_few_subjects':
      return 'its approvals are about only one or two requesters or targets.';
    case 'inseparable':
      return 'no rule was found that tells enough approvals from what people objected to.';
    case 'allows_objected':
      return `its rule failed the test. It would have allowed ${withheld.proposalId}, to which a person objected.`;
    case 'unjudged_objection':
      return `a person objected to ${withheld.proposalId}, which was erased or cannot be judged. To leave it out, give --since a time after ${withheld.time}.`;
    case 'throws':
      return `its rule cannot be evaluated on ${withheld.proposalId}.`;
  }
}

/** All of it is YAML, which can be added to `policy` as it is. */
export function describeSuggestions(found: Suggestions): string[] {
  const { approved, objected, setAside, suggestions, withheld } = found;
  const counted = Object.entries(SET_ASIDE).flatMap(([reason, words]) => {
    const count = setAside[reason as keyof typeof SET_ASIDE];
    return count ? [`Not counted: ${countOf(count, 'proposal')}, where ${words}.`] : [];
  });
  const opening = [
    `Staff approved ${countOf(approved, 'proposal')} that a rule could cover. People rejected, edited, withdrew or undid ${objected.toLocaleString('en')}.`,
    ...(objected === 0 && suggestions.length > 0 ? [NO_OBJECTION] : []),
    ...counted,
    ...withheld.map((one) => `No rule for ${describeSubject(one)}: ${describeObstacle(one, found)}`),
    suggestions.length > 0
      ? 'Add a rule to `policy` to watch it. To adopt it, remove `shadow: true`. Past approvals do not prove it safe.'
      : 'There is no rule to suggest.',
  ];
  return [...opening.map(comment), ...suggestions.flatMap(describeSuggestion)];
}

export async function suggestCommand(
  file: string | undefined,
  options: AuditOptions & { minApprovals?: number },
): Promise<void> {
  const configuration = await loadConfiguration(file ?? options.config);
  const { minApprovals, allowUnsealed } = options;
  const settings = { filter: filterOf(options), minApprovals, allowUnsealed };
  // The whole log is read, since an undo is another operation, which a filter could leave out.
  const unfiltered = { ...options, agent: undefined, action: undefined, since: undefined };
  const found = await withProgress('Reading', (progress) =>
    withSource(unfiltered, progress, (source) => suggest(source, configuration, settings)),
  );
  printAs(options, found, () => describeSuggestions(found));
}
