rlbench_library(results PUBLIC rlbench::error rlbench::files nlohmann_json::nlohmann_json
                PRIVATE boost_headers)
# Boost.JSON's errors would otherwise put the paths of its headers into the installed tool.
target_compile_definitions(rlbench_results PRIVATE RLBENCH_VERSION="${PROJECT_VERSION}"
                                                   BOOST_DISABLE_CURRENT_LOCATION)
