rlbench_library(compare PUBLIC rlbench::progress rlbench::results rlbench::suite
                PRIVATE boost_headers nlohmann_json::nlohmann_json)
