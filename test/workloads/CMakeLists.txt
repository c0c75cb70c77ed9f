rlbench_test(workloads . rlbench::workloads nlohmann_json::nlohmann_json torch::cpu)
rlbench_test(rlhf rlhf rlbench::rlhf nlohmann_json::nlohmann_json)
