"""Find what past merges dropped."""
