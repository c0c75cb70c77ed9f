# What the workers are built in for a GPU: environment.yml, with nvcc and a LibTorch that has CUDA,
# and without what only the tests need. Keep the other pins equal in the two files.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler=2.0.0
  - gxx=15.3.0
  - binutils=2.46.1  # ar and strip, for machines that have no compiler
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  # The command-line tool and the harness
  - cli11=2.7.2
  - fmt=12.1.0
  - libboost-headers=1.91.0
  - libcurl=8.23.0
  - nlohmann_json=3.12.0
  - rapidjson=1.1.0.post20250205  # For its decoder of UTF-16 and UTF-32
  - tomlplusplus=3.3.0
  - sysroot_linux-64=2.28  # The oldest glibc that the tool runs on
  # The workloads; pip fetches their MJCF models
  - libegl-devel=1.7.0
  - libsentencepiece=0.2.1
  - libtorch=2.10.0=cuda130*
  - mesa-llvmpipe=26.2.3
  - pip=26.2.1
  - xxhash=0.8.3
  - python=3.13
  # The kernels
  - cuda-nvcc-impl=13.0.88
  - pip:
      # For its C library and headers: the makers' build steps faster than conda-forge's.
      - mujoco==4.2.0
