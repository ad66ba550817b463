"""What mow-merge keeps in the git directory: the merge log, the journal and backups."""
