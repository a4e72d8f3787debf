import type { ActionDefinition, ObserveStep } from './schema/action.ts';

type Observing = Pick<ActionDefinition, 'observe'>;

/** A path of `bind` without the `?` that says the target leaves the field out until it is set. */
export const fieldOf = (path: string): string => path.replace(/\?$/, '');

/** The fields that `recheck` names, each after its observation's name, as in `flight.seats`. */
export const movingFieldsOf = ({ observe }: Observing): string[] =>
  Object.entries(observe).flatMap(([name, { recheck = [] }]) =>
    recheck.map((path) => `${name}.${fieldOf(path)}`),
  );

function keepingRechecked(step: ObserveStep): ObserveStep {
  const { bind, recheck } = step;
  if (!bind || !recheck) return step;
  const unbound = recheck.map(fieldOf).filter((path) => !bind.map(fieldOf).includes(path));
  return Object.assign({}, step, { bind: [...bind, ...unbound.map((path) => `${path}?`)] });
}

/** A field in `recheck` is kept and shown whether or not `bind` names it too. */
export const observationsOf = ({ observe }: Observing): ActionDefinition['observe'] =>
  Object.fromEntries(Object.entries(observe).map(([name, step]) => [name, keepingRechecked(step)]));
