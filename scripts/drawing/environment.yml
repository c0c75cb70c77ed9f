# For scripts/pictures.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - matplotlib-base=3.11.2
  - pip
  - python=3.13
