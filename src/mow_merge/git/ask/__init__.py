"""Plumbing: what git is asked and told. Nothing here decides a merge."""
