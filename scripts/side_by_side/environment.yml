# The peers. They come from PyPI, as their users get them.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip=26.2.1
  - pip:
      - dm-control==1.0.45
      - envpool==1.2.5
      - mujoco==4.2.0
      - torch==2.14.1
      - torchrl==0.15.0
