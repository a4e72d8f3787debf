import { historyUnknown, type EarlierWrite, type Moment, type UnknownHistory } from '@countersign/core';
import { ExpressionError, timestampAt, type Scope } from '@countersign/expressions';

/** Only checks and rules see these, since nothing that a digest covers may depend on them. A `let` comes first. */
export const MOMENT_VARIABLES = ['now', 'earlier'];

export const FIELDS_OF_EARLIER_WRITE = ['id', 'action', 'target', 'targets', 'args', 'result', 'time'];

export class UnknownHistoryError extends ExpressionError {
  constructor(readonly denial: UnknownHistory) {
    super(denial.detail ?? denial.message);
  }
}

const NOT_LOADED = historyUnknown('`earlier` is not available for this decision.');

const itemOf = ({ id, action, targets, args, result, timeMs }: EarlierWrite) => ({
  id,
  action,
  time: timestampAt(timeMs),
  ...(targets && { target: targets[0], targets }),
  ...(args && { args }),
  ...(result !== undefined && { result }),
});

/** `earlier` throws only when it is reached, so a rule about one action does not deny the others. */
export function addMomentVariables(scope: Scope, { nowMs, earlier }: Moment): void {
  let items: object[] | undefined;
  const listWrites = () => {
    if (!earlier?.ok) throw new UnknownHistoryError(earlier?.reason ?? NOT_LOADED);
    return (items ??= earlier.value.map(itemOf));
  };
  Object.defineProperties(scope, {
    now: { configurable: true, get: () => timestampAt(nowMs) },
    earlier: { configurable: true, get: listWrites },
  });
}
