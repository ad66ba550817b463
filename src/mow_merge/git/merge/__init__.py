"""The merge of commits, which every command shares."""
