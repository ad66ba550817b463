"""Mowism: its derived values."""
