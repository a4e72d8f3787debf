import { lookUp, movingFieldsOf, readYamlFile, suggest, variablesFor } from '@countersign/config';
import type { Action, Configuration } from '@countersign/config';
import {
  allOk,
  fail,
  fixedPartOf,
  isJsonArray,
  ok,
  presentAuthority,
  sameJson,
  STALE,
} from '@countersign/core';
import type { EarlierWrite, Json, JsonObject, Result, Verdict } from '@countersign/core';
import * as z from 'zod';
import { checkCall, type Call } from './call.ts';
import { asksMore, decideCall, verdictOfDenial } from './decide-call.ts';
import type { LookUpFault } from './denials.ts';
import { boundValueOf, planLookUps } from './look-ups.ts';
import { denialOfMovedShares, Spending, type Share } from './spending.ts';

const json = z.unknown() as z.ZodType<Json>;
const object = z.record(z.string(), json).default({});
const instant = z.iso
  .datetime({ offset: true, error: 'must be a time such as 2027-01-31T09:00:00Z.' })
  .optional();

const earlierWrite = z.strictObject({
  action: z.string(),
  args: object,
  result: json.optional(),
  time: instant,
  outcome: z.enum(['done', 'unknown']).default('done'),
});

const caseSchema = z.strictObject({
  name: z.string().optional(),
  agent: z.string().optional(),
  onBehalfOf: z.string().optional(),
  context: object,
  action: z.string(),
  args: object,
  observed: object,
  now: instant,
  earlier: z.array(earlierWrite).default([]),
  spent: z.record(z.string(), z.number().nonnegative()).default({}),
  atWrite: z.strictObject({ now: instant, observed: object }).optional(),
  expect: z.enum(['allow', 'ask', 'deny']),
  code: z.string().optional(),
  role: z.string().optional(),
  quorum: z.int().optional(),
  rules: z.array(z.string()).optional(),
});

const fileSchema = z.strictObject({
  now: instant,
  cases: z.array(caseSchema).min(1, 'must hold at least one case.'),
});

type Case = z.output<typeof caseSchema>;

interface Decided {
  readonly action: Action;
  readonly verdict: Verdict;
  /** Missing if the replies show no state. */
  readonly observed?: JsonObject;
}

interface CaseResult {
  readonly name: string;
  readonly passed: boolean;
  readonly decision: Verdict['decision'];
  readonly code?: string;
  /** The file and line of a case that failed, with what was expected and what came. */
  readonly fault?: string;
}

/** A case needs to name its agent only when several have the action. */
function candidateAgents({ document }: Configuration, { agent, action }: Case): string[] {
  if (agent !== undefined) return [agent];
  const holders = Object.entries(document.agents).filter(([, { actions }]) => actions.includes(action));
  return holders.length > 0 ? holders.map(([name]) => name) : Object.keys(document.agents);
}

function findCaseFaults(configuration: Configuration, example: Case): { key: string; message: string }[] {
  const agents = Object.keys(configuration.document.agents);
  const [agent = '', ...others] = candidateAgents(configuration, example);
  if (others.length > 0)
    return [{ key: 'agent', message: `is missing. Choose from: ${[agent, ...others].join(', ')}.` }];
  if (!agents.includes(agent))
    return [{ key: 'agent', message: `there is no agent "${agent}". ${suggest(agent, agents)}` }];
  const action = configuration.actions.get(example.action);
  if (!action && example.code !== 'unknown_tool') {
    const fix = suggest(example.action, [...configuration.actions.keys()]);
    return [{ key: 'action', message: `there is no action "${example.action}". ${fix}` }];
  }
  const unknownIn = (key: string, what: string, given: object | undefined, known: string[]) =>
    Object.keys(given ?? {})
      .filter((name) => !known.includes(name))
      .map((name) => ({ key, message: `there is no ${what} "${name}". ${suggest(name, known)}` }));
  const observations = Object.keys(action?.observe ?? {});
  const limits = configuration.document.limits.map(({ name }) => name);
  return [
    ...unknownIn('observed', 'observation', example.observed, observations),
    ...unknownIn('atWrite', 'observation', example.atWrite?.observed, observations),
    ...unknownIn('spent', 'limit', example.spent, limits),
    ...earlierOf(configuration, example, 0).flatMap((write, index) =>
      write.ok ? [] : [{ key: 'earlier', message: `write ${index + 1} ${write.reason}` }],
    ),
  ];
}

/** Treats what a case supplies as the target's replies: one for each observation, or a list under `each`. */
function observeCase(call: Call, replies: JsonObject): Result<JsonObject, LookUpFault> {
  const { action } = call;
  const observed: Record<string, Json> = {};
  const situation = { ...call, observed };
  for (const [name, step] of Object.entries(action.observe)) {
    const [where, reply] = [`observation ${name}`, lookUp(replies, name) ?? null];
    const each = step.each !== undefined && isJsonArray(reply) ? reply : [reply];
    const plan = planLookUps(where, step, variablesFor(action, situation));
    if (!plan.ok) return plan;
    const values = allOk(
      (plan.value ?? []).map((more, index) =>
        boundValueOf(each[index] ?? null, { where, action, situation, step, more }),
      ),
    );
    if (!values.ok) return values;
    observed[name] = plan.value && step.each !== undefined ? values.value : (values.value[0] ?? null);
  }
  return ok(observed);
}

function checkCallOf(
  configuration: Configuration,
  example: Case,
  request: { action: string; args: JsonObject },
) {
  const [name = ''] = candidateAgents(configuration, example);
  const { onBehalfOf, context } = example;
  const caller = presentAuthority(configuration.document.agents, name, { onBehalfOf, context });
  return checkCall(configuration, caller, request);
}

/** Each earlier write is taken as a call of the case's agent, which gives it its targets and its usual spelling. */
function earlierOf(
  configuration: Configuration,
  example: Case,
  nowMs: number,
): Result<EarlierWrite, string>[] {
  return example.earlier.map(({ action, args, result, time, outcome }, index) => {
    const call = checkCallOf(configuration, example, { action, args });
    if (!call.ok) return fail(`could not have run. ${call.reason.denial.message}`);
    if (call.value.action.effect === 'read') return fail('is a read, and `earlier` lists only writes.');
    const timeMs = time === undefined ? nowMs : Date.parse(time);
    const write = {
      id: `earlier-${index + 1}`,
      action,
      timeMs,
      targets: call.value.targets,
      args: call.value.args,
    };
    return ok(outcome === 'done' ? { ...write, result } : { ...write, doubt: 'unknown' });
  });
}

/** Every group that the call falls in has used what `spent` gives for its limit. */
function spendingIn(configuration: Configuration, { spent }: Case, shares: readonly Share[]): Spending {
  const spending = new Spending(configuration);
  const used = shares.map((share) => ({ ...share, amount: lookUp(spent, share.limitName) ?? 0 }));
  spending.count(used, { id: 'spent', status: 'executing', updatedAtMs: 0 });
  return spending;
}

/** What an executor makes of a proposal that got `before`, once the time and the state are those of `atWrite`. */
function decideAtWrite(configuration: Configuration, before: Decided, after: Decided): Verdict {
  if (before.verdict.decision === 'deny') return before.verdict;
  const shown = { mayMove: movingFieldsOf(before.action) };
  if (
    after.observed &&
    !sameJson(fixedPartOf(before.observed ?? {}, shown), fixedPartOf(after.observed, shown))
  )
    return verdictOfDenial(configuration, STALE);
  if (after.verdict.decision === 'deny') return after.verdict;
  if (!asksMore(after.verdict.requirements, before.verdict.requirements)) return before.verdict;
  const message = `At the write it needs more than was asked: ${describeVerdict(after.verdict)}`;
  return verdictOfDenial(configuration, { code: 'approval_withdrawn', message });
}

/** The same authority test, checks, limits and policy as a real proposal meets, with the world supplied. */
function decideCase(configuration: Configuration, example: Case, nowMs: number): Verdict {
  const call = checkCallOf(configuration, example, example);
  if (!call.ok) return verdictOfDenial(configuration, call.reason.denial);
  const { action } = call.value;
  const earlier = ok(
    earlierOf(configuration, example, nowMs).flatMap((write) => (write.ok ? [write.value] : [])),
  );
  const decide = (replies: JsonObject, atMs: number): Decided => {
    const observed = observeCase(call.value, replies);
    if (!observed.ok) return { action, verdict: verdictOfDenial(configuration, observed.reason.denial) };
    const situation = { ...call.value, observed: observed.value, moment: { nowMs: atMs, earlier } };
    const spendingFor = (shares: readonly Share[]) => spendingIn(configuration, example, shares);
    return { action, observed: observed.value, ...decideCall(configuration, situation, { spendingFor }) };
  };
  const before = decide(example.observed, nowMs);
  if (!example.atWrite) return before.verdict;
  const { now, observed } = example.atWrite;
  const after = decide({ ...example.observed, ...observed }, now === undefined ? nowMs : Date.parse(now));
  const verdict = decideAtWrite(configuration, before, after);
  if (verdict.decision === 'deny' || !after.observed) return verdict;
  const shown = { ...call.value, observed: before.observed };
  const miscounted = denialOfMovedShares(configuration, action, shown, after.observed);
  return miscounted ? verdictOfDenial(configuration, miscounted) : verdict;
}

function meets(verdict: Verdict, { expect, code, role, quorum, rules }: Case): boolean {
  if (rules && !sameJson(rules.toSorted(), verdict.rules.toSorted())) return false;
  if (verdict.decision !== expect) return false;
  // A broken expression denies too, but that is never what a bare `deny` is meant to show.
  if (verdict.decision === 'deny')
    return code ? verdict.denial.code === code : verdict.denial.code !== 'policy_error';
  const asked = verdict.requirements.filter((requirement) => role === undefined || requirement.role === role);
  const largestQuorum = Math.max(0, ...asked.map((requirement) => requirement.quorum));
  return (
    code === undefined &&
    (role === undefined || asked.length > 0) &&
    (quorum ?? largestQuorum) === largestQuorum
  );
}

function describeVerdict(verdict: Verdict): string {
  if (verdict.decision === 'deny')
    return `deny ${verdict.denial.code}: ${verdict.denial.detail ?? verdict.denial.message}`;
  const asked = verdict.requirements
    .map(({ role, quorum }) => ` ${role ?? 'requester'} ${quorum}`)
    .join(' and');
  return `${verdict.decision}${asked}, by ${verdict.rules.join(', ')}.`;
}

export async function runCases(configuration: Configuration, file: string): Promise<CaseResult[]> {
  const yaml = await readYamlFile(file);
  const { cases, now = new Date().toISOString() } = yaml.parse(fileSchema);
  yaml.refuseIf(
    cases.flatMap((example, index) =>
      findCaseFaults(configuration, example).map(({ key, message }) => ({
        path: ['cases', index, key],
        message,
      })),
    ),
  );
  return cases.map((example, index) => {
    const { name = `case ${index + 1}`, expect, code, role, quorum, rules } = example;
    const verdict = decideCase(configuration, example, Date.parse(example.now ?? now));
    const result = {
      name,
      decision: verdict.decision,
      code: verdict.decision === 'deny' ? verdict.denial.code : undefined,
    };
    if (meets(verdict, example)) return { ...result, passed: true };
    const expected = [expect, code, role, quorum, rules && `by ${rules.join(', ')}`]
      .filter((part) => part !== undefined)
      .join(' ');
    const message = `"${name}" expected ${expected}, but got ${describeVerdict(verdict)}`;
    return { ...result, passed: false, fault: yaml.describe({ path: ['cases', index], message }) };
  });
}
