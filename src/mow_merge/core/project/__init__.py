"""What concerns many files or many versions, rather than one merge of one file."""
