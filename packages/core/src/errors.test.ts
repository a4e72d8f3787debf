import { expect, test } from 'vitest';
import { ifDamaged, IntegrityError, passOverDamage, SetAsideError, StoreUnavailableError } from './errors.ts';

test.for([new IntegrityError('stops', 3, 'it was altered'), new SetAsideError('stops')])(
  'damage is passed over: $fault',
  async (damage) => {
    expect(await Promise.reject(damage).catch(ifDamaged(({ stream }) => stream))).toBe('stops');
    await expect(Promise.reject(damage).catch(passOverDamage)).resolves.toBeUndefined();
  },
);

test.for([new StoreUnavailableError('down'), new TypeError('a bug')])(
  'a $name does not pass for damage',
  async (error) => {
    await expect(Promise.reject(error).catch(passOverDamage)).rejects.toBe(error);
  },
);
