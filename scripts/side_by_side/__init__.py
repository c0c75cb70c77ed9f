"""Times rlbench's workloads beside their peers. docs/performance.md gives the method."""
