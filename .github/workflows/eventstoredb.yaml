# Runs what otherwise meets only the EventStoreDB stand-in against a real server.
name: EventStoreDB

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  real-server:
    # Set this variable to the vendor's image eventstoredb-ee, version 24.10.5 or a later 24.10.
    if: vars.EVENTSTORE_IMAGE != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    services:
      eventstore:
        image: ${{ vars.EVENTSTORE_IMAGE }}
        ports: ['127.0.0.1:2113:2113']
        env:
          EVENTSTORE_CLUSTER_SIZE: 1
          EVENTSTORE_INSECURE: 'true'
          EVENTSTORE_TELEMETRY_OPTOUT: 'true'
        options: >-
          --health-cmd "curl --fail --silent http://127.0.0.1:2113/health/live"
          --health-interval 5s --health-retries 24
    env:
      EVENTSTORE_URL: esdb://127.0.0.1:2113?tls=false
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 26 }
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17, cache: maven }
      - run: sudo apt-get update && sudo apt-get install --yes kcat nginx
      - run: npm install --global pnpm@10 && pnpm install --frozen-lockfile
      - name: The store contract, and copying a log
        run: pnpm exec vitest run test/eventstoredb/store.test.ts test/eventstoredb/copy.test.ts
      - name: Separate services, with part of the end-to-end suite
        run: pnpm exec vitest run --project cluster
