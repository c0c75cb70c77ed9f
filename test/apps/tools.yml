# The programs whose suites and results rlbench reads. The tests install them on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - go-nocgo=1.26.3
  - hyperfine=1.20.0
