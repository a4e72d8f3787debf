import { lookUp, readYamlFile, suggest, variablesFor, type Configuration } from '@countersign/config';
import { allOk, isJsonArray, ok, presentAuthority, sameJson } from '@countersign/core';
import type { Json, JsonObject, Result, Verdict } from '@countersign/core';
import * as z from 'zod';
import { checkCall, type Call } from './call.ts';
import { denialOfFailedCheck } from './checks.ts';
import type { LookUpFault } from './denials.ts';
import { judge } from './judge.ts';
import { boundValueOf, planLookUps } from './look-ups.ts';

const object = z.record(z.string(), z.unknown() as z.ZodType<Json>).default({});

const caseSchema = z.strictObject({
  name: z.string().optional(),
  agent: z.string().optional(),
  onBehalfOf: z.string().optional(),
  context: object,
  action: z.string(),
  args: object,
  observed: object,
  expect: z.enum(['allow', 'ask', 'deny']),
  code: z.string().optional(),
  role: z.string().optional(),
  quorum: z.int().optional(),
  rules: z.array(z.string()).optional(),
});

const fileSchema = z.strictObject({ cases: z.array(caseSchema).min(1, 'must hold at least one case.') });

type Case = z.output<typeof caseSchema>;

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
  const known = Object.keys(action?.observe ?? {});
  return Object.keys(example.observed)
    .filter((name) => !known.includes(name))
    .map((name) => ({
      key: 'observed',
      message: `there is no observation "${name}". ${suggest(name, known)}`,
    }));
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

/** The same authority test, checks and policy as a real proposal meets, with the world supplied. */
function decideCase(configuration: Configuration, example: Case): Verdict {
  const [name = ''] = candidateAgents(configuration, example);
  const call = checkCall(
    configuration,
    presentAuthority(configuration.document.agents, name, {
      onBehalfOf: example.onBehalfOf,
      context: example.context,
    }),
    example,
  );
  const denied = { decision: 'deny', configurationHash: configuration.hash, rules: [] } as const;
  if (!call.ok) return { ...denied, denial: call.reason.denial };
  const observed = observeCase(call.value, example.observed);
  if (!observed.ok) return { ...denied, denial: observed.reason.denial };
  const situation = { ...call.value, observed: observed.value };
  const denial = denialOfFailedCheck(situation.action, situation);
  return denial ? { ...denied, denial } : judge(configuration, situation.action, situation);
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
  const { cases } = yaml.parse(fileSchema);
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
    const verdict = decideCase(configuration, example);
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
