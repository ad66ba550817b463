"""Everything that talks to git or keeps files in its directory."""
