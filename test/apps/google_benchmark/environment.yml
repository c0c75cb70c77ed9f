# The library that benchmarks.cc is linked to. Its tests install it on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - benchmark=1.9.5
