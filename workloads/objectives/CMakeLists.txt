rlbench_library(objectives PUBLIC rlbench::policies rlbench::collectors rlbench::value)
rlbench_compile_by_folder(rlbench_objectives)
