import { connectorTypeNamed, stepsOf } from '@countersign/config';
import type { Action, Configuration, Document } from '@countersign/config';
import { canonicalTarget, mapStrings, type JsonObject, type Writer } from '@countersign/core';
import { compileTemplate } from '@countersign/expressions';

/** A pattern for what a template can give. An expression may give slashes too. */
function patternOf(template: string): string {
  const parts = compileTemplate(template).map((part) => (part.kind === 'literal' ? part.literal : '**'));
  return canonicalTarget(parts.join('').replace(/(?<=^\*\*)\n$/, ''));
}

function textsIn(step: JsonObject): string[] {
  const texts: string[] = [];
  mapStrings(step, (text) => texts.push(text));
  return texts;
}

/**
 * Patterns for the targets that symlinks can add. A link replaces the path at the end of a target's name. If no step
 * spells that path out, any part of the name may change.
 */
function patternsBehindLinks(document: Document, action: Action, template: string): string[] {
  const steps = stepsOf(action).filter(({ connection }) => connectorTypeNamed(document, connection)?.paths);
  if (steps.length === 0) return [];
  const paths = steps
    .flatMap(({ step }) => textsIn(step))
    .filter((path) => template === path || template.endsWith(`/${path}`));
  return paths.length === 0 ? ['**'] : paths.map((path) => patternOf(`${template.slice(0, -path.length)}**`));
}

function targetPatternsOf(document: Document, action: Action): string[] {
  const templates = [action.target].flat();
  const behindLinks = templates.flatMap((template) => patternsBehindLinks(document, action, template));
  return [...new Set([...templates.map(patternOf), ...behindLinks])];
}

/** Every way in which this configuration can come to write. */
export function writersOf({ document, actions }: Configuration): Writer[] {
  const agents = Object.entries(document.agents);
  const anyAgentsTargets = [...new Set(agents.flatMap(([, { targets }]) => targets))];
  return [...actions.values()]
    .filter(({ effect }) => effect !== 'read')
    .flatMap((action) => {
      const { name, connection } = action;
      const writes = { action: name, connection, targets: targetPatternsOf(document, action) };
      return [
        ...agents
          .filter(([, agent]) => agent.actions.includes(name))
          .map(([agent, { targets }]) => ({ agent, allowedTargets: targets, ...writes })),
        // A past write may have recorded any action as its undo, which no agent needs to have.
        { agent: null, allowedTargets: anyAgentsTargets, ...writes },
      ];
    });
}
