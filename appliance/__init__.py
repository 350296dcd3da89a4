"""Inkstand, a forensic handwriting appliance."""

__version__ = "0.3.0.dev0"
