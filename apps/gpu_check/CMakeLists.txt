# The tests link these to an emulator in place of the GPU, and the checks to other references.
add_library(rlbench_kernel_checks OBJECT checks.cpp)
add_library(rlbench_gpu_check OBJECT main.cpp reference.cpp timings.cpp)
target_link_libraries(rlbench_kernel_checks PUBLIC rlbench::kernels)
target_link_libraries(rlbench_gpu_check PUBLIC rlbench::kernels)

if(RLBENCH_HAS_KERNELS)
  add_library(rlbench_baseline STATIC baseline.cu)
  rlbench_cuda_options(rlbench_baseline)
  target_link_libraries(rlbench_baseline PRIVATE rlbench::kernels)

  add_executable(rlbench-gpu-check)
  target_link_libraries(rlbench-gpu-check PRIVATE rlbench_gpu_check rlbench_kernel_checks
                                                  rlbench_baseline)
  # It needs only the C library and the driver, so it can be copied to a machine that has a GPU.
  target_link_options(rlbench-gpu-check PRIVATE -static-libstdc++ -static-libgcc)
endif()
