"""From the analyses of two sides to a likelihood ratio, or the reasons to give none."""
