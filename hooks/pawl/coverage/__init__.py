"""Coverage reports, and raising floors to what they measure."""
