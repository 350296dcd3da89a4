"""The line network."""
