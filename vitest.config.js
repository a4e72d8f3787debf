import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Tests mostly wait for the processes that they start.
    maxWorkers: 2,
    expect: { poll: { timeout: 60_000, interval: 25 }, requireAssertions: true },
    include: ['{packages,services,test}/**/*.test.ts'],
  },
});
