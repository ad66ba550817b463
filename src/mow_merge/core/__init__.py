"""The pure merge: texts and a policy in, a text and decisions out. No git, files or terminal."""
