"""Measures and calibrates the evidence on writing whose writers are known."""
