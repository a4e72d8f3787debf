import type { ProposalView } from '@countersign/http';
import type { Command } from 'commander';
import {
  commaList,
  readJsonObject,
  remoteCommand,
  waitOption,
  wholeNumber,
  type JsonOption,
} from '../options.ts';
import { read, withSteps } from '../reading.ts';
import { call, pathTo } from '../remote.ts';
import { reportOutcome } from '../terminal/outcome.ts';
import { describeResult, describeWhole } from '../terminal/plan.ts';
import { statusOf } from '../terminal/review.ts';
import { printAs, table } from '../terminal/text.ts';

const LISTED_SUMMARY_LENGTH = 70;
const DEFAULT_PAGE_SIZE = 50;

interface ProposeOptions extends JsonOption {
  readonly args: string;
  readonly key?: string;
  readonly source?: string;
  readonly evidence?: string;
  readonly expectedVersion?: string;
  readonly revises?: string;
  readonly wait: number;
}

interface HandoffOptions extends JsonOption {
  readonly actions?: string[];
  readonly targets?: string[];
  readonly context?: string;
  readonly onBehalfOf?: string;
  readonly ttl: string;
}

async function propose(action: string, options: ProposeOptions): Promise<void> {
  const { key, source: reference, evidence, expectedVersion, revises, wait } = options;
  const source = (reference ?? evidence) === undefined ? undefined : { reference, evidence };
  const body = {
    action,
    args: readJsonObject('--args', options.args),
    key,
    source,
    expectedVersion,
    revises,
  };
  reportOutcome(options, await call('/v1/proposals', { body, query: { wait } }));
}

/** The file is the body of `POST /v1/plans`, so the server says what is wrong with it. */
async function proposePlan(
  file: string,
  options: JsonOption & { key?: string; wait: number },
): Promise<void> {
  const { key, wait } = options;
  const body = { ...readJsonObject(file, `@${file}`), ...(key !== undefined && { key }) };
  reportOutcome(options, await call('/v1/plans', { body, query: { wait } }));
}

function actionOf({ action, stepActions, step }: ProposalView): string {
  if (stepActions) return `plan of ${stepActions.length}`;
  return `${action ?? ''}${step ? ` (step ${step.index + 1})` : ''}`;
}

interface Page {
  readonly items: readonly ProposalView[];
  readonly next: string | null;
  readonly untrusted?: readonly string[];
  readonly incomplete?: true;
}

/** The server ends a page early if its proposals are large, so the table may take several. */
async function briefPage(query: Record<string, string>): Promise<Page> {
  const limit = Number(query.limit ?? DEFAULT_PAGE_SIZE);
  const [items, untrusted]: [ProposalView[], string[]] = [[], []];
  let next = query.cursor ?? null;
  let incomplete: true | undefined;
  do {
    const page = await call<Page>('/v1/proposals', {
      query: {
        ...query,
        brief: 'true',
        limit: limit - items.length - untrusted.length,
        cursor: next ?? undefined,
      },
    });
    items.push(...page.items);
    untrusted.push(...(page.untrusted ?? []));
    next = page.next;
    incomplete ??= page.incomplete;
  } while (next !== null && items.length + untrusted.length < limit);
  return { items, next, untrusted, incomplete };
}

async function list({ json, ...query }: JsonOption & Record<string, string>): Promise<void> {
  const page = json ? await call<Page>('/v1/proposals', { query }) : await briefPage(query);
  const rows = page.items.map((view) => {
    const { id, agent = '', target, summary = '' } = view;
    const brief =
      summary.length > LISTED_SUMMARY_LENGTH ? `${summary.slice(0, LISTED_SUMMARY_LENGTH)}…` : summary;
    return [id, statusOf(view), agent, actionOf(view), target ?? '', brief];
  });
  printAs({ json }, page, () => [
    ...(rows.length > 0
      ? table(['ID', 'STATUS', 'AGENT', 'ACTION', 'TARGET', 'SUMMARY (untrusted)'], rows)
      : ['None.']),
    ...(page.untrusted ?? []).map((id) => `${id} does not verify, and nothing will act on it.`),
    ...(page.incomplete ? ['This list may be incomplete: the index has not read the whole log yet.'] : []),
    ...(page.next ? [`There are more: add --cursor ${page.next}`] : []),
  ]);
}

export function registerProposalCommands(program: Command): void {
  remoteCommand(program, 'propose <action>')
    .description('propose an action, as an agent')
    .option('--args <json>', 'the arguments, or @FILE', '{}')
    .option('--key <key>', 'names the operation; a write needs one')
    .option('--source <reference>', 'what prompted this')
    .option('--evidence <text>', 'what that source says')
    .option('--expected-version <version>', 'refuse unless the target is at this version')
    .option('--revises <id>', 'replace an earlier proposal')
    .addOption(waitOption(30))
    .action(propose);

  remoteCommand(program, 'propose-plan <file>')
    .description('propose several writes for one approval, as an agent')
    .option('--key <key>', "names the plan, in the place of the file's key")
    .addOption(waitOption(30))
    .addHelpText(
      'after',
      '\nThe file is JSON: {"key": "…", "steps": [{"action": "…", "args": {…}}], "onFailure": "stop"}.\nWith -, it is read from standard input.',
    )
    .action(proposePlan);

  remoteCommand(program, 'handoff')
    .description('mint a narrower token, as an agent')
    .option('--actions <names>', 'with commas between', commaList)
    .option('--targets <patterns>', 'with commas between', commaList)
    .option('--context <json>', 'trusted facts about the task, or @FILE')
    .option('--on-behalf-of <person>', 'whom the agent acts for')
    .option('--ttl <duration>', 'how long it lasts', '1h')
    .action(async ({ json, context, ...rest }: HandoffOptions) => {
      const body = { ...rest, context: context && readJsonObject('--context', context) };
      const handoff = await call<{ token: string }>('/v1/handoffs', { body });
      printAs({ json }, handoff, () => [handoff.token]);
    });

  remoteCommand(program, 'list')
    .description('list proposals and plans, newest first')
    .option('--status <statuses>', 'such as pending, or stale,failed')
    .option('--agent <name>')
    .option('--action <name>')
    .option('--target <pattern>')
    .option('--limit <count>', 'the size of a page', wholeNumber(500))
    .option('--cursor <cursor>', 'where the page before ended')
    .action(list);

  remoteCommand(program, 'show <id>')
    .description('show all of a proposal or a plan')
    .addOption(waitOption(0))
    .action(async (id: string, options: JsonOption & { wait: number }) => {
      const view = await read(id, options.wait);
      printAs(options, view, () => describeWhole(view));
    });

  remoteCommand(program, 'cancel <id>')
    .description('withdraw a proposal that has not started, or the rest of a plan')
    .action(async (id: string, options: JsonOption) => {
      const view = await withSteps(await call(pathTo('proposals', id, 'cancel'), { method: 'POST' }));
      printAs(options, view, () => describeResult(view));
    });
}
