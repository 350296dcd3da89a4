"""From the words of a page to its writer profile, and from two profiles to a score."""
