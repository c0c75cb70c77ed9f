rlbench_library(completion PRIVATE rlbench::revision fmt::fmt)
rlbench_embed(rlbench_completion complete.sh complete.zsh)
