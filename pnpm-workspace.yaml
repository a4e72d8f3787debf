packages:
  - packages/*
  - services/*
  - test

# `pnpm start` and `pnpm test` install by themselves on a fresh machine.
verifyDepsBeforeRun: install

onlyBuiltDependencies:
  - better-sqlite3
  - esbuild

ignoredBuiltDependencies:
  - protobufjs
