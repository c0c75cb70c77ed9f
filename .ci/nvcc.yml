# The CUDA compiler, for machines that have none on PATH. The host compiler is ../environment.yml's.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-nvcc-impl=13.0.88
