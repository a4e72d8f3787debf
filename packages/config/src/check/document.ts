import { ruleOfLimit } from '../budgets.ts';
import type { Action } from '../configuration.ts';
import { faultIf, lookUp, suggest, prefixPaths, faultIfUnknown, type Fault } from '../faults.ts';
import { knownRoles } from '../roles.ts';
import type { ActionDefinition } from '../schema/action.ts';
import type { Document } from '../schema/document.ts';
import type { Rule } from '../schema/policy.ts';
import { completeStep, stepsOf } from '../steps.ts';
import { findUnmeetableRules } from './approvers.ts';
import { findUnmeetableBudgets, validateBudgetName } from './budgets.ts';
import { validateException } from './exceptions.ts';
import { validateGateway } from './gateway.ts';
import { validateNotifications } from './notifications.ts';
import { validatePerformer } from './performer.ts';
import { validateProof } from './proof.ts';
import { findUnreached, validateReach } from './reach.ts';
import { sharesCredential } from './shared-credential.ts';
import { validateSignIn } from './sign-in.ts';
import { validateStanding } from './standing.ts';

/** The names are listed only for a fault, since an imported file has thousands. */
const faultIfNoAction = ({ actions }: Document, path: Fault['path'], name: string | undefined): Fault[] =>
  name === undefined || lookUp(actions, name)
    ? []
    : faultIfUnknown(path, 'action', name, Object.keys(actions));

function validateEffect(action: ActionDefinition): Fault[] {
  const { effect, undo, recovery } = action;
  if (effect === 'read') {
    return (['key', 'reconcile', 'settles_within', 'verify', 'undo', 'manual'] as const).flatMap((key) =>
      faultIf(action[key], [key], 'does not apply to a read. Remove it, or change `effect`.'),
    );
  }
  const addRecovery = 'Add `recovery: { owner, instructions }`.';
  return [
    ...faultIf(
      effect === 'reversible' && !undo,
      ['effect'],
      'a reversible action needs `undo`. Add it, or call the action irreversible.',
    ),
    ...faultIf(effect === 'irreversible' && !recovery, ['effect'], `this cannot be undone. ${addRecovery}`),
    ...faultIf(
      effect === 'irreversible' && undo,
      ['undo'],
      'an action with `undo` is reversible. Change `effect`.',
    ),
    ...faultIf(undo?.when && !recovery, ['undo', 'when'], `this needs a fallback. ${addRecovery}`),
    ...faultIf(
      action.settles_within && !action.reconcile,
      ['settles_within'],
      'means nothing without `reconcile`. Add that, or remove this.',
    ),
    ...faultIf(
      action.verify && Object.keys(action.observe).length === 0,
      ['verify'],
      'has nothing to read back. Add `observe`.',
    ),
  ];
}

function validateFold({ fold, args, summary }: ActionDefinition): Fault[] {
  const declared = Object.keys(args.properties ?? {});
  return [
    ...faultIf(fold && !summary, ['fold'], 'would leave the reviewer nothing to read. Add `summary`.'),
    ...(fold ?? []).flatMap((name, index) => faultIfUnknown(['fold', index], 'argument', name, declared)),
  ];
}

function validateAction(document: Document, action: ActionDefinition): Fault[] {
  const owners = [...Object.keys(document.people), ...knownRoles(document)];
  return [
    ...faultIfUnknown(
      ['connection'],
      'connection',
      action.connection || undefined,
      Object.keys(document.connections),
    ),
    ...validatePerformer(document, action),
    ...stepsOf(action).flatMap((step) => completeStep(document, step)),
    ...validateEffect(action),
    ...validateFold(action),
    ...faultIfNoAction(document, ['undo', 'action'], action.undo?.action),
    ...faultIfUnknown(['recovery', 'owner'], 'person or role', action.recovery?.owner, owners),
  ];
}

function validateRule(document: Document, rule: Rule): Fault[] {
  const misplaced = {
    allow: ['role', 'quorum', 'by', 'proof', 'message'],
    ask: ['message'],
    deny: ['role', 'quorum', 'by', 'proof', 'expires'],
  };
  const { role = 'approver' } = rule;
  const roles = knownRoles(document);
  return [
    ...misplaced[rule.then].flatMap((key) =>
      faultIf(key in rule, [key], `does not apply to \`then: ${rule.then}\`. Remove it, or change \`then\`.`),
    ),
    ...faultIf(
      rule.by && (rule.quorum ?? 1) > 1,
      ['quorum'],
      'there is one requester. Ask others in a second rule.',
    ),
    ...faultIf(
      !roles.includes(role),
      ['role'],
      `nobody has the role "${role}". ${suggest(role, roles)} To keep a role that nobody holds, list it under \`roles\`.`,
    ),
    ...validateProof(document, rule),
    ...validateStanding(rule),
    ...validateReach(document, rule),
    ...validateException(document, rule),
  ];
}

function findRepeatedNames(
  section: string,
  entries: readonly { name?: string; trigger?: string }[],
): Fault[] {
  const names = entries.map(({ name, trigger }) => name ?? trigger);
  return names.flatMap((name, index) =>
    faultIf(
      names.indexOf(name) < index,
      [section, index, 'name'],
      `"${name ?? ''}" is used twice. Give each its own name.`,
    ),
  );
}

/** Finds references to nothing, and keys that contradict each other. */
export function validateDocument(document: Document): Fault[] {
  const knownActions = (names: readonly string[]) =>
    names.flatMap((name, index) => faultIfNoAction(document, ['actions', index], name));
  return [
    ...Object.entries(document.agents).flatMap(([name, agent]) =>
      prefixPaths(
        ['agents', name],
        [
          ...faultIf(lookUp(document.people, name), [], 'is also the name of a person. Rename one of them.'),
          ...knownActions(agent.actions),
          ...faultIfUnknown(['owner'], 'person', agent.owner, Object.keys(document.people)),
        ],
      ),
    ),
    ...Object.entries(document.actions).flatMap(([name, action]) =>
      prefixPaths(['actions', name], validateAction(document, action)),
    ),
    ...document.policy.flatMap((rule, index) => prefixPaths(['policy', index], validateRule(document, rule))),
    ...document.limits.flatMap((limit, index) =>
      prefixPaths(
        ['limits', index],
        [
          ...knownActions(limit.actions),
          ...validateRule(document, ruleOfLimit(limit)),
          ...validateBudgetName(document, limit),
        ],
      ),
    ),
    ...validateGateway(document),
    ...validateSignIn(document),
    ...validateNotifications(document),
    ...findRepeatedNames('policy', document.policy),
    ...findRepeatedNames('limits', document.limits),
    ...findRepeatedNames('breakers', document.breakers),
  ];
}

/** Finds what works but weakens a promise, or can never be approved. */
export function findWarnings(document: Document, actions: ReadonlyMap<string, Action>): Fault[] {
  const sharedCredentials = Object.entries(document.connections).flatMap(([name, connection]) =>
    faultIf(
      sharesCredential(connection),
      ['connections', name, 'read'],
      'observing shares the write credential, so the proposer holds it too. Give `read` one that cannot write.',
    ),
  );
  return [
    ...sharedCredentials,
    ...findUnmeetableRules(document, actions),
    ...findUnmeetableBudgets(document),
    ...findUnreached(document),
  ];
}
