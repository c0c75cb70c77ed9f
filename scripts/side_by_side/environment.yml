# The peers. They come from PyPI, as their users get them.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip=26.2.1
  - pip:
      - dm-control==1.0.54
      - envpool==1.2.7
      - gymnasium[mujoco]==1.4.0
      - mujoco==4.2.0
      - torch==2.16.0
      - torchrl==0.15.0
