# The libraries that the tests of environments and of queued work run. They install it on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pip
  - python=3.12
  - pip:
      - gymnasium==1.4.0
      - jax==0.12.2
      - mujoco==4.2.0
      - pytest==9.2.0
      - pytest-benchmark==5.3.1
