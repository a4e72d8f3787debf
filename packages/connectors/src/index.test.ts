import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { CONNECTOR_TYPES } from './index.ts';

describe.each(Object.entries(CONNECTOR_TYPES))('the %s connector', (_name, type) => {
  it('has schemas that can be extended and published, with every key described', () => {
    for (const schema of [type.settings, type.step]) {
      const published = z.toJSONSchema(schema.extend({}), { io: 'input' });
      expect(published.additionalProperties).toBe(false);
      expect(Object.entries(published.properties).filter(([, key]) => !key.description)).toEqual([]);
    }
    expect(z.toJSONSchema(type.credential, { io: 'input' }).type).toBe('object');
  });

  it('leaves the shared keys to the loader', () => {
    const keys = [...Object.keys(type.step.shape), ...Object.keys(type.settings.shape)];
    const shared = ['bind', 'each', 'when', 'connection', 'absent_when', 'type', 'environment', 'timeout'];
    expect(keys.filter((key) => shared.includes(key))).toEqual([]);
  });
});
