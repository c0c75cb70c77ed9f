# Judges a pull request. It runs the pull request's code, so its token is read-only, and
# benchmark-comment.yml does the commenting.
name: Benchmarks

on:
  pull_request:
    types: [opened, reopened, synchronize, labeled, unlabeled]
  merge_group:

permissions:
  contents: read
  pull-requests: read

concurrency:
  group: benchmarks-${{ github.ref }}-${{ github.event.label && github.run_id }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' }}

jobs:
  compare:
    strategy:
      fail-fast: false
      matrix:
        # The GPU is opt-in: the variable names its runner, and the label asks for it.
        device: ${{ fromJSON(vars.RLBENCH_GPU_RUNNER && contains(github.event.pull_request.labels.*.name, 'benchmark-gpu') && '["cpu", "cuda"]' || '["cpu"]') }}
    runs-on: ${{ matrix.device == 'cuda' && vars.RLBENCH_GPU_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./
        with:
          device: ${{ matrix.device }}
          comment: false
