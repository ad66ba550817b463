"""The values that the stages of a merge hand to each other."""
