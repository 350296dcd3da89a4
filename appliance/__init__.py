"""Inkstand, a forensic handwriting appliance."""

__version__ = "0.2.0"
