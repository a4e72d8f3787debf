import { describeCoverage, InputError, inWords, offersStanding, parseDurationMs } from '@countersign/core';
import { PLAN_HAS_NO_STANDING } from '@countersign/core';
import type { PlanView, ProposalView, StandingView } from '@countersign/http';
import type { Command } from 'commander';
import { remoteCommand, wholeNumber, type JsonOption } from '../options.ts';
import { call, pathTo } from '../remote.ts';
import { printAs, visible } from '../terminal/text.ts';

const MAX_USES = 1_000_000_000;
const MAX_SHOWN_USES = 5;

export interface StandingOptions {
  readonly for?: string;
  readonly uses?: number;
  readonly targets?: string[];
  readonly when?: string;
}

export const withStandingOptions = (approve: Command): Command =>
  approve
    .option('--for <duration>', 'also approve the same again for this long, where the rule offers that')
    .option('--uses <count>', 'with --for: at most this many more times', wholeNumber(MAX_USES))
    .option(
      '--targets <pattern>',
      "with --for: on these targets in place of this proposal's; may be repeated",
      (pattern, earlier?: string[]) => [...(earlier ?? []), pattern],
    )
    .option('--when <expression>', 'with --for: only where this holds');

/** A vote's `standing`, if the flags ask for one. */
export function standingFrom({ for: duration, uses, targets, when }: StandingOptions) {
  if (duration !== undefined) {
    // A slip is refused before the voter is asked to confirm it.
    parseDurationMs(duration);
    return { for: duration, uses, targets, when };
  }
  if ((uses ?? targets ?? when) === undefined) return undefined;
  throw new InputError('A standing approval always expires. Say when with --for, such as --for 1h.');
}

export function refuseStandingOnPlan(shown: ProposalView | PlanView, given: ReturnType<typeof standingFrom>) {
  if (given && 'steps' in shown)
    throw new InputError(`Not approved, because ${PLAN_HAS_NO_STANDING}. Leave out --for.`);
}

/** What the voter is about to give, or else what they could. */
export function describeGiving(
  shown: ProposalView | PlanView,
  given: ReturnType<typeof standingFrom>,
): string[] {
  if ('steps' in shown) return [];
  const offers = shown.requirements?.filter(offersStanding) ?? [];
  if (offers.length === 0 || shown.status !== 'pending') return [];
  const covered = visible(describeCoverage(shown, offers, [given ?? {}]));
  if (!given) return [`With --for, you can also approve the same again: ${covered}.`, ''];
  const times = given.uses === undefined ? '' : `, at most ${given.uses} more times`;
  return [
    `This also approves, for ${visible(given.for)}${times}, this agent in this context: ${covered}.`,
    '',
  ];
}

function describeStanding(item: StandingView): string[] {
  const { id, agent, covers, summary, givenBy, expiresAt, used, usesLeft, usedBy = [], context = {} } = item;
  const lines = [
    agent && `Agent:   ${agent}`,
    Object.keys(context).length > 0 && `Context: ${JSON.stringify(context)}`,
    covers && `Covers:  ${covers}`,
    `Given:   by ${inWords(givenBy)}, on ${item.proposalId}: ${summary}`,
    `Until:   ${expiresAt}`,
    `Uses:    ${used} so far${usesLeft === null ? '' : `, ${usesLeft} left`}`,
    usedBy.length > 0 && `Latest:  ${usedBy.slice(0, MAX_SHOWN_USES).join(', ')}`,
  ];
  return [id, ...lines.flatMap((line) => (line ? `  ${visible(line)}` : []))];
}

export function registerStandingCommands(program: Command): void {
  const standing = program.command('standing').description('list and end standing approvals');

  remoteCommand(standing, 'list', { isDefault: true })
    .description('list the active standing approvals')
    .action(async (options: JsonOption) => {
      const listed = await call<{ items: StandingView[] }>('/v1/standing');
      printAs(options, listed, () =>
        listed.items.length === 0
          ? ['No standing approval is active.']
          : listed.items.flatMap(describeStanding),
      );
    });

  remoteCommand(standing, 'end <id>')
    .description('end a standing approval at once, as its giver or an operator')
    .action(async (id: string, options: JsonOption) => {
      const ended = await call(pathTo('standing', id), { method: 'DELETE' });
      printAs(options, ended, () => [
        `${id} has ended. People are asked about the writes that have not started.`,
      ]);
    });
}
