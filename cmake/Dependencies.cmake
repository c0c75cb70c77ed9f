# The libraries that several folders link. None is imported globally, so a project that has rlbench
# inside it sees none of them; where it has a target of that name already, rlbench uses that.

if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.11 QUIET)
  if(NOT nlohmann_json_FOUND)
    message(FATAL_ERROR "rlbench needs the headers of nlohmann_json, 3.11 or later. Install them "
                        "(nlohmann-json3-dev on Debian, nlohmann_json on conda-forge), or make "
                        "the target nlohmann_json::nlohmann_json available before rlbench.")
  endif()
endif()

if(RLBENCH_CLI OR RLBENCH_WORKLOADS)
  find_package(Threads REQUIRED)
  if(NOT TARGET fmt::fmt)
    find_package(fmt REQUIRED)
  endif()
endif()

if(RLBENCH_WORKLOADS)
  include("${CMAKE_CURRENT_LIST_DIR}/Import.cmake")
  rlbench_import_for_workloads(missing)
  if(missing)
    message(FATAL_ERROR "${missing} To do without them, set RLBENCH_WORKLOADS to OFF.")
  endif()
endif()
