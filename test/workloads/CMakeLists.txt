rlbench_test(workloads . rlbench::workloads nlohmann_json::nlohmann_json torch::cpu)
