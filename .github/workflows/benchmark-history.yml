# Adds main's results to the dashboard on gh-pages. There is no concurrency group, since one drops
# the runs that wait in it; pushes that race are retried instead.
name: Benchmark history

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write

jobs:
  history:
    if: github.ref_name == github.event.repository.default_branch
    strategy:
      fail-fast: false
      matrix:
        device: ${{ fromJSON(vars.RLBENCH_GPU_RUNNER && '["cpu", "cuda"]' || '["cpu"]') }}
    runs-on: ${{ matrix.device == 'cuda' && vars.RLBENCH_GPU_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./
        with:
          command: history
          device: ${{ matrix.device }}
          name: ${{ matrix.device == 'cuda' && 'GPU' || 'CPU' }} Benchmark Results
          comment-on-alert: true
          fail-on-alert: true
          cc: ${{ vars.RLBENCH_ALERT_CC }}
