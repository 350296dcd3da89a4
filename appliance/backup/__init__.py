"""Backups of a store: making them while the daemon runs, checking them, and bringing them back."""
