# Git LFS, for the test that a run writes nothing into the user's repository.
channels:
  - conda-forge
dependencies:
  - git-lfs=3.7
