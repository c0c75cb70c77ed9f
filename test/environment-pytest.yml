# The oldest versions that the pytest plugin is tested with, and what installs a project editable.
# The tests install it on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pip
  - python=3.8
  - pip:
      - pytest==6.2.5
      - pytest-benchmark==3.4.1
      - pytest-cov==3.0.0
      - pytest-timeout==2.1.0
      - pytest-xdist==2.5.0
      - setuptools==75.3.0
