add_subdirectory(error)
add_subdirectory(files)
add_subdirectory(harness)
# The timed loop is in the public header, so it gets the benchmark's own flags.
target_compile_options(rlbench_harness PRIVATE $<$<CONFIG:Release>:-O1>)

find_path(RLBENCH_BOOST_INCLUDE_DIR boost/hash2/sha2.hpp REQUIRED)
add_library(boost_headers INTERFACE)
target_include_directories(boost_headers SYSTEM INTERFACE "${RLBENCH_BOOST_INCLUDE_DIR}")

if(NOT RLBENCH_CLI)
  return()
endif()

find_package(CURL REQUIRED)
find_package(tomlplusplus REQUIRED)
find_path(RLBENCH_RAPIDJSON_INCLUDE_DIR rapidjson/encodedstream.h REQUIRED)

# The other folders are one library. .ci/layers.py checks which of them may include which.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/lib/(error|files|harness)/[^/]*$")
add_library(rlbench_tool STATIC ${sources})
add_library(rlbench::tool ALIAS rlbench_tool)
# It is compiled as three units, and lightly optimised. That halves the time of a first build, and
# the tool spends its time waiting for benchmarks.
set_target_properties(rlbench_tool PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                                              UNITY_BUILD_RELOCATABLE ON)
target_compile_options(rlbench_tool PRIVATE $<$<CONFIG:Release>:-O1>)
foreach(source IN LISTS sources)
  cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE path)
  set(unit commands)
  if(path MATCHES "^(formats|history|json|model|report|stats|text|verdict)/")
    set(unit data)
  elseif(path MATCHES "^(builds|cache|git|measure|observe|process|profile|runners|suite)/")
    set(unit running)
  endif()
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${unit})
endforeach()
# This unit has no loop over rounds, samples or the bytes of large files.
set_source_files_properties(
  "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/rlbench_tool.dir/Unity/unity_commands_cxx.cxx"
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Og>)
target_compile_definitions(rlbench_tool PUBLIC RLBENCH_VERSION="${PROJECT_VERSION}")
target_include_directories(rlbench_tool SYSTEM PRIVATE ${CURL_INCLUDE_DIRS}
                                                       "${RLBENCH_RAPIDJSON_INCLUDE_DIR}")
target_link_libraries(rlbench_tool PUBLIC rlbench::files nlohmann_json::nlohmann_json
                      PRIVATE rlbench::harness boost_headers tomlplusplus::tomlplusplus
                              Threads::Threads ${CMAKE_DL_LIBS})

include("${PROJECT_SOURCE_DIR}/cmake/Embed.cmake")
rlbench_embed(rlbench_tool scripts/environment apps/rlbench/completion/complete.*
              lib/history/dashboard.* lib/report/html/*.css lib/report/html/*.html
              lib/report/html/*.js lib/python/*.py)
