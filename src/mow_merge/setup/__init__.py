"""Register mow-merge in a repository, and take it out again."""
