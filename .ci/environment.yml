# The linters. Beside the packages of ../environment.yml, clang-tools resolves to a far older one.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - actionlint=1.7.12
  - benchmark=1.9.5  # For the header that the Google Benchmark programs of the tests include.
  - biome=2.4.10
  - clang-22=22.1.0  # For stddef.h and the other built-in headers, which clang-tools lacks.
  - clang-format=22.1.0
  - clang-tools=22.1.0
  - mypy=2.3.0
  - pytest=9.1.1  # For the types that mypy checks the pytest plugin against.
  - ruff=0.16.9
  - shellcheck=0.11.0
  - twine=6.2.0  # For the test that PyPI would take the wheel.
