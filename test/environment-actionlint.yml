# What checks the workflows in the docs. The tests install it on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - actionlint=1.7.12
  - shellcheck=0.11.0  # actionlint uses any that is on PATH.
