include("${PROJECT_SOURCE_DIR}/cmake/Import.cmake")
rlbench_import(mujoco::mujoco mujoco mujoco/mujoco.h)
# Leaves out mjsan.h. Under AddressSanitizer it assumes an instrumented MuJoCo, and GCC rejects it.
target_compile_definitions(mujoco::mujoco INTERFACE MUJOCO_INCLUDE_MJSAN_H_)
# LibTorch's tensor type and allocator are in c10. Its operators are in torch_cpu, which is slow to
# load, so only code that calls one links it.
rlbench_import(torch::c10 c10 c10/core/TensorImpl.h)
rlbench_import(torch::cpu torch_cpu ATen/core/Tensor.h)
target_link_libraries(torch::cpu INTERFACE torch::c10)
# Nothing names a symbol of the CUDA backend, which registers itself when it is loaded.
cmake_path(GET RLBENCH_torch_cpu_LIBRARY PARENT_PATH torch_folder)
if(EXISTS "${torch_folder}/libtorch_cuda.so")
  target_link_libraries(torch::cpu INTERFACE
                        "-Wl,--push-state,--no-as-needed,${torch_folder}/libtorch_cuda.so,--pop-state")
endif()

foreach(folder IN ITEMS record physics threads envs pixels policies trajectories replay value
                        collectors rlhf kernels transfer benchmarks)
  add_subdirectory(${folder})
endforeach()

# All but rlbench::policies, which would bring in torch_cpu.
add_library(rlbench_workloads INTERFACE)
add_library(rlbench::workloads ALIAS rlbench_workloads)
target_link_libraries(rlbench_workloads INTERFACE rlbench::envs rlbench::pixels rlbench::collectors
                                                  rlbench::replay rlbench::value rlbench::rlhf
                                                  rlbench::transfer)
