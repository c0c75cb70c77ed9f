"""Makes the pictures of the manual from real output."""
