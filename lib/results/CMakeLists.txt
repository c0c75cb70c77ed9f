rlbench_library(results PUBLIC rlbench::error rlbench::files nlohmann_json::nlohmann_json
                PRIVATE boost_headers)
target_compile_definitions(rlbench_results PRIVATE RLBENCH_VERSION="${PROJECT_VERSION}")
