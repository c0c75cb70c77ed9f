rlbench_test(workloads . rlbench::workloads nlohmann_json::nlohmann_json torch::cpu)
rlbench_test(replay replay rlbench::replay nlohmann_json::nlohmann_json)
rlbench_test(value value rlbench::value nlohmann_json::nlohmann_json)
