"""The profile of Backlog.md."""
