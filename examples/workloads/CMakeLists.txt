cmake_minimum_required(VERSION 3.25)
project(rollout LANGUAGES CXX)

# A project needs only one of these two ways.
set(FETCH_FROM "" CACHE STRING "A git URL of rlbench, to use in place of an installed one")
if(FETCH_FROM)
  include(FetchContent)
  set(RLBENCH_WORKLOADS ON)
  FetchContent_Declare(rlbench GIT_REPOSITORY "${FETCH_FROM}" GIT_TAG main)
  FetchContent_MakeAvailable(rlbench)
else()
  find_package(rlbench 0.1 REQUIRED COMPONENTS harness workloads)
endif()

add_executable(worker rollout.cpp)
target_link_libraries(worker PRIVATE rlbench::harness rlbench::workloads)

# The program carries the models, so their licences go with it.
configure_file("${rlbench_MODELS_DIR}/LICENSE" LICENSE.models COPYONLY)
configure_file("${rlbench_MODELS_DIR}/gymnasium/LICENSE" LICENSE.gymnasium COPYONLY)
