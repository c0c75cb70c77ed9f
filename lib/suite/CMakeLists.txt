find_package(tomlplusplus REQUIRED)
rlbench_library(suite PUBLIC rlbench::process
                PRIVATE nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
