# The tools with which scripts/package makes the wheel.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - hatchling=1.32.4
  - python=3.13
  - wheel=0.48.0
