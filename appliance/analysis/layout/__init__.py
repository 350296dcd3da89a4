"""From ink to lines, each with its baseline, zones and slant."""
