"""Rebuilds everything in `models/` from the corpus."""
