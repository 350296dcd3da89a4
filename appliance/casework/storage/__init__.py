"""The data folder: its database, its files and its audit log."""
