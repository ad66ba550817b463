"""The jit issue tracker: its checks."""
