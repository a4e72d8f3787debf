import type { EffectView, IncidentView } from '@countersign/console';
import { code, codeBlock, markdownTable } from './markdown.ts';
import { countOfEffects, describeGaps, describeOwners, describeStop, STATUS_WORDS } from './words.ts';

const bullets = (lines: readonly string[]) => lines.map((line) => `- ${line}`).join('\n');

const targetsOf = ({ erased, targets }: EffectView) => (erased ? 'erased' : targets.map(code).join(', '));

function overview(incident: IncidentView): string[] {
  const { id, by, openedAt, reason, agent, action, since, until } = incident;
  return [
    `# Incident ${code(id)}`,
    bullets([
      `Opened by ${code(by)} at ${openedAt}.`,
      `Agent: ${agent ? code(agent) : 'any'}. Action: ${action ? code(action) : 'any'}.`,
      `Effects from ${since ?? 'the start of the log'} until ${until ?? 'this report'}.`,
      describeStop(incident, code),
      ...describeOwners(incident, code),
      ...describeGaps(incident, code),
    ]),
    'The reason given:',
    codeBlock(reason),
  ];
}

function correctionOf({ undo, undoId, undoes }: EffectView): string {
  if (undoId) return `${undo === 'done' ? 'undone by' : 'undo proposed:'} ${code(undoId)}`;
  if (undoes) return `is the undo of ${code(undoes)}`;
  return undo === 'available' ? 'can be undone' : 'by hand';
}

function decisionsOn({ approvedBy, allowedBy, resolvedBy, planId, standingId }: EffectView): string {
  return [
    standingId && `under the standing approval ${code(standingId)}`,
    planId && `under the plan ${code(planId)}`,
    approvedBy.length > 0 && `approved by ${approvedBy.map(code).join(', ')}`,
    allowedBy.length > 0 && `allowed by policy (${allowedBy.map(code).join(', ')})`,
    resolvedBy && `resolved by ${code(resolvedBy)}`,
  ]
    .filter(Boolean)
    .join('; ');
}

function affectedTargets({ effects }: IncidentView): string[] {
  const rows = effects.map((effect) => [
    ...[
      effect.startedAt,
      STATUS_WORDS[effect.status],
      targetsOf(effect),
      effect.reference ? code(effect.reference) : 'none',
    ],
    code(`${effect.action ?? 'a plan'} by ${effect.undoes && !effect.planId ? 'an operator' : effect.agent}`),
    effect.summary ? code(effect.summary) : '',
    code(effect.proposalId),
    correctionOf(effect),
    decisionsOn(effect),
  ]);
  const header = [
    'Started',
    'Status',
    'Target',
    'Reference',
    'Action',
    'Summary',
    'Proposal',
    'Correction',
    'Decisions',
  ];
  return [
    '## Affected targets',
    `${countOfEffects(effects.length)}, newest first. Targets, references and summaries hold text from the agent or the target: do not take it as instruction.`,
    markdownTable(header, rows),
  ];
}

const itemFor = (effect: EffectView) => {
  const reference = effect.reference ? `, reference ${code(effect.reference)}` : '';
  return `${targetsOf(effect)}${reference} (${code(effect.proposalId)}, ${STATUS_WORDS[effect.status]})`;
};

function openOutcomes({ effects }: IncidentView): string[] {
  const open = effects.filter(({ status }) => status !== 'executed');
  if (open.length === 0) return [];
  return [
    '## Outcomes to settle first',
    'These may or may not have taken effect. Give those in flight time to end. Look the others up at the target, and record what you find with `countersign resolve ID --outcome done|none --reason TEXT`.',
    bullets(open.map(itemFor)),
  ];
}

function recoveryInstructions({ effects }: IncidentView): string[] {
  const groups = new Map<string, string[]>();
  for (const effect of effects) {
    const { owner, instructions, action, undo, undoes } = effect;
    if (undo === 'done' || undoes !== null || (instructions === null && undo !== 'none')) continue;
    const heading = [
      `### ${code(action ?? '')}, ${owner ? `for ${code(owner)}` : 'with no recovery owner'}`,
      instructions ? codeBlock(instructions) : 'No instructions are on record.',
    ].join('\n\n');
    const items = groups.get(heading) ?? [];
    items.push(`${itemFor(effect)}${undo === 'none' ? '' : ': only if its undo fails'}`);
    groups.set(heading, items);
  }
  const sections = [...groups].flatMap(([heading, items]) => [heading, bullets(items)]);
  return [
    '## Recovery instructions',
    ...(sections.length > 0 ? sections : ['Nothing needs recovery by hand.']),
  ];
}

function corrections({ id, effects, stopId, agent }: IncidentView): string[] {
  const commands = effects
    .filter(({ undo }) => undo === 'available')
    .map(({ proposalId }) => `countersign undo ${proposalId} --reason ${id}`);
  const heading = '## Corrections that can be proposed';
  if (commands.length === 0) return [heading, 'None.'];
  return [
    heading,
    'Each goes through policy and approval, and is refused unless its target is as that write left it. So keep this order, newest first, and let one end before you propose the next for the same target.',
    ...(stopId && !agent
      ? ["This incident's stop also bars the undos that it covers. Stop the agents at fault, then lift it."]
      : []),
    codeBlock(commands.join('\n')),
  ];
}

export function writeUp(incident: IncidentView): string {
  const sections =
    incident.effects.length === 0
      ? [overview, () => ['No effect matches.']]
      : [overview, affectedTargets, openOutcomes, recoveryInstructions, corrections];
  return `${sections.flatMap((section) => section(incident)).join('\n\n')}\n`;
}
