name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: ~/.cache/rlbench/ccache
          key: ccache-${{ hashFiles('environment.yml') }}-${{ github.sha }}
          restore-keys: ccache-${{ hashFiles('environment.yml') }}-
      - run: .ci/run
