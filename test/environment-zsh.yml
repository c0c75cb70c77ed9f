# The shell that the tests of completions type into. They install it on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - zsh=5.9
