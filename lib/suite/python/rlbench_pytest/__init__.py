"""Makes a pytest process an rlbench worker. docs/pytest.md describes it."""
