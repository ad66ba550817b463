"""What the profiles and the config say about a file, and about each place in it."""
