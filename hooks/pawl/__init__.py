"""pawl turns a repeated mistake into a check that refuses it."""

__version__ = "0.2.0"
