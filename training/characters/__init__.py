"""The character network."""
