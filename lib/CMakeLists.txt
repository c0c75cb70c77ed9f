add_subdirectory(error)
add_subdirectory(files)
add_subdirectory(harness)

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
rlbench_compile_by_folder(rlbench_tool)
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
