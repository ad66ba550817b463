"""Work on plain text: sequences, likeness, names, stamps, markers and line ends."""
