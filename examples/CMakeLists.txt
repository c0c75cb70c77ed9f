# Each example is a project of its own, which the tests build. These give clang-tidy their flags.
add_executable(example_harness EXCLUDE_FROM_ALL harness/sort.cpp)
target_link_libraries(example_harness PRIVATE rlbench::harness)
if(RLBENCH_WORKLOADS)
  add_executable(example_workloads EXCLUDE_FROM_ALL workloads/rollout.cpp)
  target_link_libraries(example_workloads PRIVATE rlbench::harness rlbench::workloads)
add_executable(example_ppo ppo/train.cpp)
  target_link_libraries(example_ppo PRIVATE rlbench::objectives)
endif()
