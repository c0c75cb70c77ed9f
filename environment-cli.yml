# What the command-line tool and the harness alone are built in: no LibTorch, MuJoCo or Python.
# Keep the pins that environment.yml has too equal in the two files.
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
  - cli11=2.7.2
  - fmt=12.1.0
  - libboost-headers=1.91.0
  - libcurl=8.23.0
  - nlohmann_json=3.12.0
  - rapidjson=1.1.0.post20250205  # For its decoder of UTF-16 and UTF-32
  - tomlplusplus=3.3.0
  # The oldest glibc that the installed tool runs on
  - sysroot_linux-64=2.28
