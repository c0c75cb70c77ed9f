foreach(folder IN ITEMS record physics threads envs pixels policies trajectories replay value
                        collectors objectives rlhf kernels transfer benchmarks)
  add_subdirectory(${folder})
endforeach()

# All but rlbench::policies and rlbench::objectives, which would bring in torch_cpu.
add_library(rlbench_workloads INTERFACE)
add_library(rlbench::workloads ALIAS rlbench_workloads)
target_link_libraries(rlbench_workloads INTERFACE rlbench::envs rlbench::pixels rlbench::collectors
                                                  rlbench::replay rlbench::value rlbench::rlhf
                                                  rlbench::transfer)
