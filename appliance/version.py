"""The version of the software, which every run and report records."""

__version__ = "0.3.0.dev0"
