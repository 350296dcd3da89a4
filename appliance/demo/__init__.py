"""Synthetic handwriting, and the demo that is made from it."""
