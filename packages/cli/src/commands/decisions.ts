import { createInterface } from 'node:readline';
import { InputError } from '@countersign/core';
import type { EditPreview, ProposalView } from '@countersign/http';
import { Option, type Command } from 'commander';
import { readJsonObject, remoteCommand, waitOption, type JsonOption } from '../options.ts';
import { read, reread, withSteps } from '../reading.ts';
import { call, pathTo } from '../remote.ts';
import { describeEditPreview } from '../terminal/edit-preview.ts';
import { reportOutcome } from '../terminal/outcome.ts';
import { describeResult, describeWhole } from '../terminal/plan.ts';
import { print, printAs } from '../terminal/text.ts';
import { describeGiving, refuseStandingOnPlan, standingFrom, withStandingOptions } from './standing.ts';
import type { StandingOptions } from './standing.ts';

type Waiting = JsonOption & { readonly wait: number };

async function confirm(question: string): Promise<boolean> {
  process.stderr.write(question);
  for await (const answer of createInterface({ input: process.stdin })) {
    process.stdin.destroy();
    return /^y(es)?$/i.test(answer.trim());
  }
  return false;
}

async function approve(
  id: string,
  options: Waiting & StandingOptions & { digest?: string; yes?: boolean; comment?: string },
) {
  const standing = standingFrom(options);
  const shown = await read(id);
  refuseStandingOnPlan(shown, standing);
  const isDecided = options.yes === true || options.digest !== undefined || shown.status !== 'pending';
  if (!options.json) print(...describeWhole(shown), '', ...describeGiving(shown, standing));
  else if (!isDecided)
    throw new InputError('With --json nothing is shown to confirm, so pass --digest or --yes.');
  if (!isDecided && !(await confirm('Approve exactly this? [y/N] '))) {
    throw new InputError(
      'Not approved. To approve without this question, pass --digest with the digest above.',
    );
  }
  // The digest is that of what was printed, never one that is fetched afterwards.
  const body = { digest: options.digest ?? shown.digest, comment: options.comment, standing };
  const voted = await call<ProposalView>(pathTo('proposals', id, 'approve'), { body });
  const wait = voted.status === 'pending' ? 0 : options.wait;
  reportOutcome(options, await reread(voted, wait));
  if (voted.status === 'pending' && !options.json) print('', 'Your vote is recorded. More are needed.');
}

async function decide(id: string, verb: string, { json, ...body }: JsonOption): Promise<void> {
  const view = await withSteps(await call(pathTo('proposals', id, verb), { body }));
  printAs({ json }, view, () => describeResult(view));
}

async function revise(
  id: string,
  options: Waiting & { args: string; dryRun?: boolean; fingerprint?: string },
) {
  const { dryRun, fingerprint, wait } = options;
  const path = pathTo('proposals', id, 'revise');
  const body = { args: readJsonObject('--args', options.args), dryRun, fingerprint };
  if (dryRun) {
    const preview = await call<EditPreview>(path, { body });
    printAs(options, preview, () => describeEditPreview(preview));
  } else reportOutcome(options, await call(path, { body, query: { wait } }));
}

export function registerDecisionCommands(program: Command): void {
  withStandingOptions(remoteCommand(program, 'approve <id>'))
    .description('show a proposal or a plan, then vote for exactly that')
    .option('--digest <digest>', 'approve without asking, if this is its digest')
    .option('-y, --yes', 'approve whatever is shown, without asking')
    .option('--comment <text>')
    .addOption(waitOption(30))
    .action(approve);

  remoteCommand(program, 'reject <id>')
    .description('reject a proposal or a plan')
    .requiredOption('--reason <text>', 'the agent reads this')
    .action((id: string, options: JsonOption) => decide(id, 'reject', options));

  remoteCommand(program, 'revise <id>')
    .description('edit the arguments, which makes a new proposal unless that would be denied')
    .requiredOption('--args <json>', 'all the arguments, or @FILE')
    .option('--dry-run', 'show what the edit would do, and record nothing')
    .option('--fingerprint <fingerprint>', 'edit only if the dry run that printed this still holds')
    .addOption(waitOption(30))
    .action(revise);

  remoteCommand(program, 'resolve <id>')
    .description('record what really happened to an unknown write, as an operator')
    .addOption(new Option('--outcome <outcome>').choices(['done', 'none']).makeOptionMandatory())
    .requiredOption('--reason <text>', 'how you know')
    .option('--reference <id>', "the platform's own id for what was done")
    .action((id: string, options: JsonOption) => decide(id, 'resolve', options));

  remoteCommand(program, 'undo <id>')
    .description('propose the reverse of an executed write, as an operator')
    .requiredOption('--reason <text>')
    .addOption(waitOption(30))
    .action(async (id: string, options: Waiting & { reason: string }) => {
      const { reason, wait } = options;
      reportOutcome(
        options,
        await call(pathTo('proposals', id, 'undo'), { body: { reason }, query: { wait } }),
      );
    });
}
