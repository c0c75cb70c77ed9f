"""Makes a Python process an rlbench worker, for pytest, asv or MJCF files."""
