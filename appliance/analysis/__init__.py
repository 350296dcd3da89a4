"""Pure functions from pixels to results. Nothing here knows of a database, Flask or files."""
