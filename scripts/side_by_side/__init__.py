"""Times rlbench's workloads beside their peers. docs/library/performance.md gives the method."""
