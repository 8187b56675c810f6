"""Coverage reports, and raising floors to what they measure.

`formats` reads a `report`, `matching` says which floors it measures, and `tighten` edits them.
"""
