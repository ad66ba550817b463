"""GSD: its derived values, consistency rules and checks."""
