"""Timings of the product through the interfaces that users call."""
