"""The profile of Spec Kit."""
