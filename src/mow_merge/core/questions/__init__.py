"""What a merge cannot settle becomes a question, and each answer is held against that merge."""
