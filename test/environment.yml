# What the tests read workflows with, and GitHub's Markdown renderer. They install it on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmarkgfm=2024.11.20
  - python=3.13
  - pyyaml=6.0.3
