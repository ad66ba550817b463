"""Bring a branch to its target."""
