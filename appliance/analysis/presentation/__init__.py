"""Results as people see them: in words, and drawn over the page."""
