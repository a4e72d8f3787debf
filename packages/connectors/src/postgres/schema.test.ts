import { describe, expect, it } from 'vitest';
import { faultsOf } from '../connection.fixture.ts';
import { CONNECTOR_TYPES } from '../index.ts';

describe('postgres configuration', () => {
  it.each(['SELECT 1; SELECT 2', 'COMMIT', 'SELECT {{ args.id }}'])(
    'does not load the statement %j',
    (sql) => {
      const settings = { url: 'postgres://127.0.0.1/shop', statements: { sql } };
      expect(CONNECTOR_TYPES.postgres.settings.safeParse(settings).success).toBe(false);
    },
  );

  it('does not load an address with a password', () => {
    const settings = { url: 'postgres://a:b@127.0.0.1/shop', statements: { one: 'SELECT 1' } };
    const plain = { ...settings, url: 'postgres://127.0.0.1/shop' };
    expect(CONNECTOR_TYPES.postgres.settings.safeParse(plain).success).toBe(true);
    expect(CONNECTOR_TYPES.postgres.settings.safeParse(settings).success).toBe(false);
  });

  it('checks the name of a statement and its number of parameters', () => {
    const settings = { statements: { quoted: "SELECT $1, '$2;', $a$ $3 $a$ -- $4" } };
    expect(faultsOf('postgres', { statement: 'toString' }, { settings })).toMatch(/Name one of: quoted/);
    expect(faultsOf('postgres', { statement: 'quoted' }, { settings })).toMatch(/takes 1 params/);
  });
});
