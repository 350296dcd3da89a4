"""Reads the lines: which are handwriting and which way up, and their letters and words."""
