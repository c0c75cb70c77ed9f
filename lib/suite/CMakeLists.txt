find_package(tomlplusplus REQUIRED)
rlbench_library(suite PUBLIC rlbench::devices rlbench::process
                PRIVATE rlbench::results nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
