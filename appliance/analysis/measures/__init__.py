"""What an examiner measures, and the cursive or print flag."""
