add_subdirectory(error)
add_subdirectory(files)
add_subdirectory(harness)

find_path(RLBENCH_BOOST_INCLUDE_DIR boost/hash2/sha2.hpp REQUIRED)
add_library(boost_headers INTERFACE)
target_include_directories(boost_headers SYSTEM INTERFACE "${RLBENCH_BOOST_INCLUDE_DIR}")

if(NOT RLBENCH_CLI)
  return()
endif()

include("${PROJECT_SOURCE_DIR}/cmake/Embed.cmake")
foreach(library IN ITEMS process progress results revision suite compare project devices doctor
                         profile report github history completion html bisect init)
  add_subdirectory(${library})
endforeach()
