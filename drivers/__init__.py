"""The outside world: scanner, watched folder, file formats and the rasteriser."""
