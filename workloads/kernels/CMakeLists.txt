if(RLBENCH_HAS_KERNELS)
  add_library(rlbench_kernel_runtime STATIC cuda/kernels.cu cuda/runtime.cu)
  rlbench_cuda_options(rlbench_kernel_runtime)
else()
  add_library(rlbench_kernel_runtime STATIC absent/runtime.cpp)
endif()
target_include_directories(rlbench_kernel_runtime PRIVATE "${PROJECT_SOURCE_DIR}")

# A program that defines runtime.hpp itself, as the tests do, takes nothing from that archive.
rlbench_library(kernels PUBLIC rlbench_kernel_runtime)
