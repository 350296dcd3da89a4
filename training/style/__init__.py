"""The two halves of the cursive or print flag."""
