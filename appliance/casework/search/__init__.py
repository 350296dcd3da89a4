"""Finds the stored documents whose hand is most like a given one."""
