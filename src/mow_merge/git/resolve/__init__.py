"""Settle a merge or a rebase that has stopped."""
