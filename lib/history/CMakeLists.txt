rlbench_library(history PUBLIC rlbench::report rlbench::revision)

# The CLI carries the dashboard, and writes it beside a history that has none.
rlbench_embed(rlbench_history dashboard.html)
