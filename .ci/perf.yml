# For .ci/perf.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - linux-perf=6.3.10
