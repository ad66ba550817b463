"""Check and repair a worktree."""
