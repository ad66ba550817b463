"""What the tests, the soak and the benchmark share."""
