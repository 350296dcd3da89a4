"""The script network."""
