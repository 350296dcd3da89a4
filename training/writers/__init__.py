"""The writer network and its discriminants."""
