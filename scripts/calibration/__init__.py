"""Measures how often rlbench's verdicts are right. docs/accuracy.md gives the method."""
