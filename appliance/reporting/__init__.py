"""What leaves the box: charts, reports, exports and disclosures."""
